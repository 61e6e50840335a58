#include "range_profiler.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "interceptors/backends/cupti/library.h"

/* Room for a second range shows when a launch ran more than one kernel. */
enum { RANGES = 2 };

struct profiler_library profiler;

static const char *problem_of(CUptiResult result)
{
    if (result == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES)
        return "the driver keeps the GPU's counters for administrators; have one load the nvidia "
               "module with NVreg_RestrictProfilingToAdminUsers=0, or run with CAP_SYS_ADMIN";
    if (result == CUPTI_ERROR_HARDWARE_BUSY)
        return "another program holds the GPU's counters; wait for it, or pause DCGM's profiling";
    return result ? cupti_refusal(result) : NULL;
}

const char *profiler_load(void)
{
    PARAMETERS(CUpti_Profiler_Initialize_Params, start);
    bool has_all = true;

#define FIND(name) has_all &= (profiler.name = cupti_function("cupti" #name)) != NULL;
    PROFILER_FUNCTIONS(FIND)
    dlerror();
    if (!has_all)
        return "this CUPTI has no range profiler; set IPROF_CUPTI_LIBRARY to that of CUDA 12.6 or "
               "later";
    return problem_of(profiler.ProfilerInitialize(&start));
}

/* The availability image is kept, since the host object may point into it. */
const char *plan_open(struct metric_plan *plan, CUdevice device, CUcontext context)
{
    PARAMETERS(CUpti_Device_GetChipName_Params, chip, .deviceIndex = (size_t)device);
    PARAMETERS(CUpti_Profiler_GetCounterAvailability_Params, available, .ctx = context);
    CUptiResult result = profiler.DeviceGetChipName(&chip);

    if (result || (result = profiler.ProfilerGetCounterAvailability(&available)))
        return problem_of(result);
    if (!(available.pCounterAvailabilityImage = calloc(1, available.counterAvailabilityImageSize)))
        return problem_of(CUPTI_ERROR_OUT_OF_MEMORY);

    PARAMETERS(CUpti_Profiler_Host_Initialize_Params, host,
               .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER, .pChipName = chip.pChipName,
               .pCounterAvailabilityImage = available.pCounterAvailabilityImage);

    if (!(result = profiler.ProfilerGetCounterAvailability(&available)))
        result = profiler.ProfilerHostInitialize(&host);
    *plan = (struct metric_plan){host.pHostObject};
    return problem_of(result);
}

const char *metric_ending(const char *name)
{
    const char *unit_end = strstr(name, "__");

    return strchrnul(unit_end ? unit_end : name, '.');
}

/* CUPTI 12 answers only for a name with its ending, and 13 also for one without. */
static bool has_metric(const struct metric_plan *plan, const char *name)
{
    const char *ending = metric_ending(name);
    PARAMETERS(CUpti_Profiler_Host_GetMetricProperties_Params, about, .pHostObject = plan->host,
               .pMetricName = name);

    if (profiler.ProfilerHostGetMetricProperties(&about))
        return false;

    PARAMETERS(CUpti_Profiler_Host_GetSubMetrics_Params, all, .pHostObject = plan->host,
               .metricType = about.metricType, .pMetricName = name);

    if (!profiler.ProfilerHostGetSubMetrics(&all))
        for (size_t i = 0; i < all.numOfSubmetrics; i++)
            if (!strcmp(all.ppSubMetrics[i], ending))
                return true;
    return false;
}

int plan_add(struct metric_plan *plan, const char *name)
{
    for (size_t i = 0; i < plan->count; i++)
        if (!strcmp(plan->names[i], name))
            return (int)i;
    if (plan->count == MAX_METRICS || !has_metric(plan, name) ||
        !(plan->names[plan->count] = strdup(name)))
        return -1;
    return (int)plan->count++;
}

/* In one call, since the metrics of separate calls never share a pass. */
const char *plan_close(struct metric_plan *plan)
{
    PARAMETERS(CUpti_Profiler_Host_ConfigAddMetrics_Params, add, .pHostObject = plan->host,
               .ppMetricNames = plan->names, .numMetrics = plan->count);
    PARAMETERS(CUpti_Profiler_Host_GetConfigImageSize_Params, size, .pHostObject = plan->host);
    CUptiResult result = profiler.ProfilerHostConfigAddMetrics(&add);

    if (result || (result = profiler.ProfilerHostGetConfigImageSize(&size)) ||
        !(plan->config = malloc(plan->config_bytes = size.configImageSize)))
        return problem_of(result ? result : CUPTI_ERROR_OUT_OF_MEMORY);

    PARAMETERS(CUpti_Profiler_Host_GetConfigImage_Params, image, .pHostObject = plan->host,
               .configImageSize = plan->config_bytes, .pConfigImage = plan->config);
    PARAMETERS(CUpti_Profiler_Host_GetNumOfPasses_Params, passes,
               .configImageSize = plan->config_bytes, .pConfigImage = plan->config);

    if (!(result = profiler.ProfilerHostGetConfigImage(&image)))
        result = profiler.ProfilerHostGetNumOfPasses(&passes);
    plan->passes = passes.numOfPasses;
    return problem_of(result);
}

void session_close(struct metric_session *session)
{
    PARAMETERS(CUpti_RangeProfiler_Disable_Params, disable,
               .pRangeProfilerObject = session->object);

    if (session->object)
        profiler.RangeProfilerDisable(&disable);
    free(session->data);
    *session = (struct metric_session){0};
}

static CUptiResult clear_data(const struct metric_session *session)
{
    PARAMETERS(CUpti_RangeProfiler_CounterDataImage_Initialize_Params, image,
               .pRangeProfilerObject = session->object, .counterDataSize = session->data_bytes,
               .pCounterData = session->data);

    return profiler.RangeProfilerCounterDataImageInitialize(&image);
}

static CUptiResult open_session(struct metric_session *session, struct metric_plan *plan,
                                CUcontext context)
{
    PARAMETERS(CUpti_RangeProfiler_Enable_Params, enable, .ctx = context);
    CUptiResult result;

    session_close(session);
    if ((result = profiler.RangeProfilerEnable(&enable)))
        return result;
    *session = (struct metric_session){plan, context, enable.pRangeProfilerObject};

    PARAMETERS(CUpti_RangeProfiler_GetCounterDataSize_Params, size,
               .pRangeProfilerObject = session->object, .pMetricNames = plan->names,
               .numMetrics = plan->count, .maxNumOfRanges = RANGES, .maxNumRangeTreeNodes = RANGES);

    if ((result = profiler.RangeProfilerGetCounterDataSize(&size)) ||
        !(session->data = calloc(1, session->data_bytes = size.counterDataSize)))
        return result ? result : CUPTI_ERROR_OUT_OF_MEMORY;

    PARAMETERS(CUpti_RangeProfiler_SetConfig_Params, config,
               .pRangeProfilerObject = session->object, .configSize = plan->config_bytes,
               .pConfig = plan->config, .counterDataImageSize = session->data_bytes,
               .pCounterDataImage = session->data, .range = CUPTI_AutoRange,
               .replayMode = CUPTI_KernelReplay, .maxRangesPerPass = RANGES, .numNestingLevels = 1,
               .minNestingLevel = 1, .targetNestingLevel = 1);

    result = clear_data(session);
    return result ? result : profiler.RangeProfilerSetConfig(&config);
}

const char *session_start(struct metric_session *session, struct metric_plan *plan,
                          CUcontext context)
{
    CUptiResult result = session->plan == plan && session->context == context
                             ? clear_data(session)
                             : open_session(session, plan, context);
    PARAMETERS(CUpti_RangeProfiler_Start_Params, start, .pRangeProfilerObject = session->object);

    if (result || (result = profiler.RangeProfilerStart(&start)))
        session_close(session);
    return problem_of(result);
}

bool session_stop(struct metric_session *session, double *values)
{
    PARAMETERS(CUpti_RangeProfiler_Stop_Params, stop, .pRangeProfilerObject = session->object);
    PARAMETERS(CUpti_RangeProfiler_DecodeData_Params, decode,
               .pRangeProfilerObject = session->object);
    PARAMETERS(CUpti_RangeProfiler_GetCounterDataInfo_Params, info,
               .pCounterDataImage = session->data, .counterDataImageSize = session->data_bytes);
    PARAMETERS(CUpti_Profiler_Host_EvaluateToGpuValues_Params, evaluate,
               .pHostObject = session->plan->host, .pCounterDataImage = session->data,
               .counterDataImageSize = session->data_bytes, .ppMetricNames = session->plan->names,
               .numMetrics = session->plan->count, .pMetricValues = values);
    bool is_read = !profiler.RangeProfilerStop(&stop) &&
                   !profiler.RangeProfilerDecodeData(&decode) && !decode.numOfRangeDropped &&
                   !profiler.RangeProfilerGetCounterDataInfo(&info) && info.numTotalRanges == 1 &&
                   !profiler.ProfilerHostEvaluateToGpuValues(&evaluate);

    if (!is_read)
        session_close(session);
    return is_read;
}
