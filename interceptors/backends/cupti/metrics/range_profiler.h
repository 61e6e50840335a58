/* CUPTI's range profiler, of CUDA 12.6 and later: reads hardware metrics for one kernel, which it
 * replays if they need several passes. One thread at a time may use any of this. */
#ifndef IPROF_CUPTI_RANGE_PROFILER_H
#define IPROF_CUPTI_RANGE_PROFILER_H

#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>
#include <stdbool.h>

#define PROFILER_FUNCTIONS(F)                  \
    F(DeviceGetChipName)                       \
    F(ProfilerGetCounterAvailability)          \
    F(ProfilerHostConfigAddMetrics)            \
    F(ProfilerHostEvaluateToGpuValues)         \
    F(ProfilerHostGetBaseMetrics)              \
    F(ProfilerHostGetConfigImage)              \
    F(ProfilerHostGetConfigImageSize)          \
    F(ProfilerHostGetMetricProperties)         \
    F(ProfilerHostGetNumOfPasses)              \
    F(ProfilerHostGetSubMetrics)               \
    F(ProfilerHostInitialize)                  \
    F(ProfilerInitialize)                      \
    F(RangeProfilerCounterDataImageInitialize) \
    F(RangeProfilerDecodeData)                 \
    F(RangeProfilerDisable)                    \
    F(RangeProfilerEnable)                     \
    F(RangeProfilerGetCounterDataInfo)         \
    F(RangeProfilerGetCounterDataSize)         \
    F(RangeProfilerSetConfig)                  \
    F(RangeProfilerStart)                      \
    F(RangeProfilerStop)

extern struct profiler_library {
#define PROFILER_MEMBER(name) __typeof__(cupti##name) *name;
    PROFILER_FUNCTIONS(PROFILER_MEMBER)
} profiler;

/* Declares a function's parameters, which start with their size. */
#define PARAMETERS(type, name, ...) type name = {.structSize = type##_STRUCT_SIZE, __VA_ARGS__}

#define DURATION_METRIC "gpu__time_duration.sum"

enum { MAX_METRICS = 64, METRIC_NAME_BYTES = 256 };

/* The metrics to read on one device, and CUPTI's schedule for them. Never freed. */
struct metric_plan {
    CUpti_Profiler_Host_Object *host;
    const char *names[MAX_METRICS];
    size_t count, passes, config_bytes;
    uint8_t *config;
};

/* Holds a device's counters. Opening one takes 170 ms on an H100, so it serves many launches. */
struct metric_session {
    struct metric_plan *plan;
    CUcontext context;
    CUpti_RangeProfiler_Object *object;
    uint8_t *data;
    size_t data_bytes;
};

/* What follows a name's base, such as ".avg.per_second"; or its end. */
const char *metric_ending(const char *name);

/* Those that return text give NULL, or the problem and its remedy. */

/* After cupti_load. */
const char *profiler_load(void);

const char *plan_open(struct metric_plan *plan, CUdevice device, CUcontext context);
/* Copies the name. Returns its index, or -1 if the device lacks it or the plan is full. */
int plan_add(struct metric_plan *plan, const char *name);
const char *plan_close(struct metric_plan *plan);

/* Opens the session unless it is open for these. The next launch in the context then returns only
 * once its kernel has run in every pass. */
const char *session_start(struct metric_session *session, struct metric_plan *plan,
                          CUcontext context);
/* Follows a successful start. Gives the plan's values, if exactly one kernel was launched. */
bool session_stop(struct metric_session *session, double *values);
/* May wait for the device. */
void session_close(struct metric_session *session);

#endif
