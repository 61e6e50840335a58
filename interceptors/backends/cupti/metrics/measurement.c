#include "measurement.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "interceptors/backends/cupti/activity.h"
#include "interceptors/backends/cupti/library.h"
#include "interceptors/backends/streams/stream_api.h"
#include "interceptors/base/atomics.h"
#include "interceptors/base/clock.h"
#include "interceptors/base/map.h"
#include "interceptors/core/settings.h"
#include "interceptors/core/thread.h"
#include "roofline_metrics.h"
#include "tracepoints/neutral.h"

enum { MAX_DEVICES = 64 };

static struct known_plan {
    bool was_tried, is_ready;
    size_t asked; /* its first metrics are those of --counters */
    struct metric_plan plan;
} plans[MAX_DEVICES];

static const struct iprof_backend own = {.name = ""};
static struct metric_session session; /* under the handover lock */
static int64_t held_since_ns;         /* atomic: the open session's last measurement, or 0 */
static bool is_exiting;
static const struct known_plan *running;

void measurement_remark(const char *format, ...)
{
    static struct iprof_map said;
    char text[1024];
    va_list values;

    va_start(values, format);
    vsnprintf(text, sizeof(text), format, values);
    va_end(values);

    struct iprof_name *name = iprof_name(&own, text);

    if (name && !iprof_map_get(&said, name) && iprof_map_put(&said, name, name))
        iprof_remark(&backend, text);
}

static void add_asked(struct metric_plan *plan, const char *list)
{
    char name[METRIC_NAME_BYTES];

    for (size_t length; *list; list += length + (list[length] == ',')) {
        snprintf(name, sizeof(name), "%.*s", (int)(length = strcspn(list, ",")), list);
        if (plan_add(plan, name) < 0)
            measurement_remark("A device lacks the metric %s.", name);
    }
}

static const char *make_plan(struct known_plan *known, int device, void *context)
{
    const char *problem = plan_open(&known->plan, device, context);

    if (problem)
        return problem;
    if (iprof_settings.metrics)
        add_asked(&known->plan, iprof_settings.metrics);
    else if (roofline_plan(&known->plan))
        return "a device lacks the metrics of a roofline";
    known->asked = known->plan.count;
    plan_add(&known->plan, DURATION_METRIC);
    return plan_close(&known->plan);
}

static const char *start(struct known_plan *known, int device, void *context, bool may_replay)
{
    const char *problem = NULL;

    if (!cupti.handover->is_free())
        return "the program's own profiler held CUPTI";
    if (!known->was_tried) {
        known->was_tried = true;
        known->is_ready = !(problem = make_plan(known, device, context));
    }
    if (known->is_ready && !may_replay && known->plan.passes > 1)
        return "the metrics need a replay, which could undo what other devices write; ask "
               "--counters for fewer, or measure without NCCL and shared memory";
    if (known->is_ready && !(problem = session_start(&session, &known->plan, context)))
        running = known;
    return problem;
}

/* The caller holds the handover lock. */
static void give_back(void)
{
    IPROF_OWN_SCOPE;

    if (!LOAD_ACQUIRE(is_exiting))
        session_close(&session);
    STORE_RELEASE(held_since_ns, 0);
}

void measurement_release(void)
{
    if (!measurement_held_since_ns())
        return;
    pthread_mutex_lock(&cupti.handover->lock);
    give_back();
    pthread_mutex_unlock(&cupti.handover->lock);
}

int64_t measurement_held_since_ns(void)
{
    return LOAD_ACQUIRE(held_since_ns);
}

/* The driver frees the counters, and CUPTI's destructors may soon be running. */
static void note_exit(void)
{
    STORE_RELEASE(is_exiting, true);
}

static void hold(void)
{
    static bool has_held;

    if (!has_held)
        atexit(note_exit);
    has_held = true;
    cupti.handover->give_back = give_back;
    STORE_RELEASE(held_since_ns, iprof_now_ns());
}

bool measurement_begin(void *stream, bool may_replay)
{
    struct stream_place place;
    int device = (int)context_report_device();

    if (!stream_locate(stream, &place) || device < 0 || device >= MAX_DEVICES)
        return false;
    pthread_mutex_lock(&cupti.handover->lock);

    const char *problem = start(&plans[device], device, place.context, may_replay);

    if (problem)
        measurement_remark("Some kernels have no counters: %s.", problem);
    if (!running)
        pthread_mutex_unlock(&cupti.handover->lock);
    return running;
}

static void report_metrics(const struct known_plan *known, const double *values, uint32_t kernel,
                           uint32_t path)
{
    for (size_t i = 0; i < known->asked; i++) {
        uint32_t name = iprof_name_id(iprof_name(&own, known->plan.names[i]));
        uint64_t bits;

        if (!isfinite(values[i]))
            continue;
        memcpy(&bits, &values[i], sizeof(bits));
        IPROF_TRACE(metric, name, kernel, path, bits);
        if (iprof_metric_adds_up(known->plan.names[i]))
            IPROF_TRACE(counter, name, kernel, (int64_t)values[i]);
    }
}

void measurement_end(struct iprof_command *command, struct iprof_name *kernel)
{
    const struct known_plan *known = running;
    double values[MAX_METRICS];
    bool is_read = session_stop(&session, values);
    struct roofline found;

    running = NULL;
    hold();
    pthread_mutex_unlock(&cupti.handover->lock);
    if (!kernel)
        return;
    /* The events around the launch enclose every pass. A negative duration makes it suspect. */
    command->pending.counted_ns = -1;
    for (size_t i = 0; is_read && i < known->plan.count; i++)
        if (!strcmp(known->plan.names[i], DURATION_METRIC) && values[i] >= 1 && values[i] < 1e18)
            command->pending.counted_ns = (int64_t)values[i];

    uint32_t name = iprof_name_id(kernel), path = iprof_action_path(&command->action);

    if (is_read && iprof_settings.metrics)
        report_metrics(known, values, name, path);
    else if (is_read && roofline_of(&known->plan, values, &found))
        IPROF_TRACE(roofline, name, found.duration_ns, found.dram_bytes, found.dram_peak,
                    (uint32_t)found.issue_share, (uint32_t)found.cache_share, found.operations,
                    IPROF_PRECISIONS, found.peaks, IPROF_PRECISIONS);
    else
        measurement_remark("Some kernels have no counters: CUPTI gave no values for them.");
    measurement_remark("Times were taken while counting: each counted kernel ran alone, perhaps "
                       "several times, and the calls' times and idle time include that.");
}
