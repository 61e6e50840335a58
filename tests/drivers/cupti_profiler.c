/* The test CUPTI's range profiler. The functions that need no GPU are those of the real CUPTI in
 * $TEST_CUPTI_HOST, so names and passes are the real ones of the chip in $TEST_CUPTI_CHIP.
 *
 * A measured launch blocks for 20 ms more than its kernel runs. A kernel's values are by its name
 * and its blocks. With $TEST_CUPTI_RESTRICTED the user may not read counters. With
 * $TEST_CUPTI_SAYS it prints each opening and closing of a session, and each kernel of NCCL's. */
#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tool.h"

struct ranges {
    size_t count;
    struct sim_execution last;
};

static struct CUpti_RangeProfiler_Object {
    bool is_enabled, is_started;
    struct ranges seen, *image;
} object;

static void *real(const char *name)
{
    void *library = getenv("TEST_CUPTI_HOST") ? dlopen(getenv("TEST_CUPTI_HOST"), RTLD_LAZY) : NULL;

    if (!library)
        abort();
    return dlsym(library, name);
}

#define FORWARD(name)                                                                       \
    CUptiResult cuptiProfilerHost##name(CUpti_Profiler_Host_##name##_Params *p)             \
    {                                                                                       \
        return ((__typeof__(cuptiProfilerHost##name) *)real("cuptiProfilerHost" #name))(p); \
    }

FORWARD(GetBaseMetrics)
FORWARD(GetConfigImage)
FORWARD(GetConfigImageSize)
FORWARD(GetMetricProperties)
FORWARD(GetNumOfPasses)
FORWARD(GetSubMetrics)

/* On an H100, instruction counts that were added in separate calls read 0, or each other's values.
 */
CUptiResult cuptiProfilerHostConfigAddMetrics(CUpti_Profiler_Host_ConfigAddMetrics_Params *p)
{
    static const void *last;

    if (last == p->pHostObject)
        abort();
    last = p->pHostObject;
    return ((__typeof__(cuptiProfilerHostConfigAddMetrics) *)real(__func__))(p);
}

static void say(const char *word)
{
    if (getenv("TEST_CUPTI_SAYS"))
        dprintf(STDOUT_FILENO, "%s ", word);
}

CUptiResult cuptiProfilerHostInitialize(CUpti_Profiler_Host_Initialize_Params *p)
{
    p->pCounterAvailabilityImage = NULL;
    return ((__typeof__(cuptiProfilerHostInitialize) *)real(__func__))(p);
}

CUptiResult cuptiProfilerInitialize(CUpti_Profiler_Initialize_Params *p)
{
    (void)p;
    return getenv("TEST_CUPTI_RESTRICTED") ? CUPTI_ERROR_INSUFFICIENT_PRIVILEGES
           : test_cupti_attach()           ? CUPTI_SUCCESS
                                           : CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
}

CUptiResult cuptiDeviceGetChipName(CUpti_Device_GetChipName_Params *p)
{
    p->pChipName = getenv("TEST_CUPTI_CHIP") ? getenv("TEST_CUPTI_CHIP") : "GH100";
    return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerGetCounterAvailability(CUpti_Profiler_GetCounterAvailability_Params *p)
{
    p->counterAvailabilityImageSize = 8;
    return p->ctx ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_CONTEXT;
}

void test_profiler_runs(const struct sim_execution *execution)
{
    if (execution->type == SIM_KERNEL && strstr(execution->name, "nccl"))
        say("nccl");
    if (!object.is_started || execution->type != SIM_KERNEL)
        return;
    if (strstr(execution->name, "waits") || strstr(execution->name, "nccl")) {
        fprintf(stderr, "%s was run alone, and would never end\n", execution->name);
        abort();
    }
    object.seen = (struct ranges){object.seen.count + 1, *execution};
    usleep(20000 + (execution->end_ns - execution->begin_ns) / 1000);
}

#define STEP(function, type, is_allowed, effect)                                     \
    CUptiResult cuptiRangeProfiler##function(CUpti_RangeProfiler_##type##_Params *p) \
    {                                                                                \
        if (!p->structSize || !(is_allowed))                                         \
            return CUPTI_ERROR_INVALID_OPERATION;                                    \
        effect;                                                                      \
        return CUPTI_SUCCESS;                                                        \
    }
#define IS_STOPPED (p->pRangeProfilerObject == &object && object.is_enabled && !object.is_started)

STEP(Enable, Enable, !object.is_enabled && p->ctx,
     (say("open"), (p->pRangeProfilerObject = &object)->is_enabled = true))
STEP(Disable, Disable, IS_STOPPED, (say("close"), object = (CUpti_RangeProfiler_Object){0}))
STEP(GetCounterDataSize, GetCounterDataSize, IS_STOPPED && p->numMetrics,
     p->counterDataSize = sizeof(struct ranges))
STEP(CounterDataImageInitialize, CounterDataImage_Initialize, IS_STOPPED,
     memset(p->pCounterData, 0, p->counterDataSize))
STEP(SetConfig, SetConfig, (IS_STOPPED && p->configSize),
     object.image = (struct ranges *)p->pCounterDataImage)
STEP(Start, Start, (IS_STOPPED && object.image), object.is_started = true)
STEP(Stop, Stop, object.is_started, object.is_started = false)
STEP(DecodeData, DecodeData, IS_STOPPED,
     (object.seen.count += object.image->count, *object.image = object.seen, object.seen.count = 0))
STEP(GetCounterDataInfo, GetCounterDataInfo, true,
     p->numTotalRanges = ((const struct ranges *)p->pCounterDataImage)->count)

/* The first row that matches counts. A block takes 1,250 ns; at 1 GHz the peaks are 4 TB/s,
 * 64 TFLOP/s in single precision, and 800 TFLOP/s on dense tensors. */
static const struct {
    const char *kernel, *ending;
    double fixed, per_block;
} values[] = {
    {"", "gpu__time_duration.sum", 0, 1250},
    {"", "cycles_elapsed.avg.per_second", 1e9},
    {"", "dram__bytes.sum.peak_sustained", 4000},
    {"", "ffma_pred_on.sum.peak_sustained", 32000},
    {"", "sparsity_off.sum.peak_sustained", 800000},
    {"", "bf16_dst_fp32.sum.peak_sustained", 1600000},
    {"saxpy", "dram__bytes.sum", 0, 4500000},
    {"saxpy", "dram__bytes_read.sum", 0, 3000000},
    {"saxpy", "ffma_pred_on.sum", 0, 375000},
    {"gemm", "dram__bytes.sum", 0, 500000},
    {"gemm", "src_bf16_dst_fp32.sum", 0, 750000000},
    {"gemm", "hfma_pred_on.sum", 0, 1000},
    {"", "sm__issue_active.avg.pct_of_peak_sustained_elapsed", 12.5},
};

static double value_of(const struct sim_execution *kernel, const char *metric)
{
    for (size_t i = 0; i < sizeof(values) / sizeof(*values); i++) {
        const char *found = strstr(metric, values[i].ending);

        if (strstr(kernel->name, values[i].kernel) && found && !strcmp(found, values[i].ending))
            return values[i].fixed + values[i].per_block * (double)kernel->size;
    }
    return 0;
}

CUptiResult cuptiProfilerHostEvaluateToGpuValues(CUpti_Profiler_Host_EvaluateToGpuValues_Params *p)
{
    for (size_t i = 0; i < p->numMetrics; i++)
        p->pMetricValues[i] =
            value_of(&((const struct ranges *)p->pCounterDataImage)->last, p->ppMetricNames[i]);
    return CUPTI_SUCCESS;
}
