/* A helper program: `iprof-metrics-probe WHAT PROGRAM`. WHAT is "list", which prints the first
 * device's metrics; or "roofline" or a list of metrics, for which it prints nothing. If those
 * cannot be read, it prints why and fails. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "interceptors/backends/cupti/library.h"
#include "roofline_metrics.h"

enum { SUGGESTIONS = 3 };

#define DRIVER(name, ...) ((__typeof__(name) *)dlsym(driver, #name))(__VA_ARGS__)

static struct metric_plan plan;

static void check(const char *problem)
{
    if (!problem)
        return;
    printf("the GPU's counters cannot be read: %s", problem);
    exit(1);
}

static CUcontext open_device(const char *program)
{
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY);
    CUcontext context = NULL;
    int version = 0;

    if (!driver || DRIVER(cuInit, 0) || DRIVER(cuDriverGetVersion, &version))
        check("there is no working CUDA driver here. For other vendors, name the PAPI events that "
              "papi_native_avail lists");
    check(cupti_load(version, program));
    check(profiler_load());
    if (DRIVER(cuDevicePrimaryCtxRetain, &context, 0) || DRIVER(cuCtxSetCurrent, context))
        check("the first device gave no context; check it with nvidia-smi");
    check(plan_open(&plan, 0, context));
    return context;
}

static const char *const usual_endings[CUPTI_METRIC_TYPE__COUNT] = {
    ".sum", ".ratio", ".avg.pct_of_peak_sustained_elapsed"};

/* `name` is `base` with its usual ending, without which CUPTI 12 knows no metric. */
static void visit_metrics(void (*visit)(const char *base, const char *name, CUpti_MetricType type))
{
    char name[METRIC_NAME_BYTES];

    for (CUpti_MetricType type = 0; type < CUPTI_METRIC_TYPE__COUNT; type++) {
        PARAMETERS(CUpti_Profiler_Host_GetBaseMetrics_Params, all, .pHostObject = plan.host,
                   .metricType = type);

        if (profiler.ProfilerHostGetBaseMetrics(&all))
            continue;
        for (size_t i = 0; i < all.numMetrics; i++) {
            snprintf(name, sizeof(name), "%s%s", all.ppMetricNames[i], usual_endings[type]);
            visit(all.ppMetricNames[i], name, type);
        }
    }
}

static void print_metric(const char *base, const char *name, CUpti_MetricType type)
{
    PARAMETERS(CUpti_Profiler_Host_GetMetricProperties_Params, about, .pHostObject = plan.host,
               .pMetricName = name);
    bool is_described = !profiler.ProfilerHostGetMetricProperties(&about) && about.pDescription;

    (void)base, (void)type;
    printf("%s\t%s\n", name, is_described ? about.pDescription : "");
}

/* The fewest letters to add, drop or change, whatever their case. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t row[METRIC_NAME_BYTES], length = strnlen(b, METRIC_NAME_BYTES - 1);

    for (size_t k = 0; k <= length; k++)
        row[k] = k;
    for (; *a; a++)
        for (size_t k = 1, diagonal = row[0]++; k <= length; k++) {
            size_t changed = diagonal + (strncasecmp(a, b + k - 1, 1) != 0);
            size_t skipped = 1 + (row[k] < row[k - 1] ? row[k] : row[k - 1]);

            diagonal = row[k];
            row[k] = changed < skipped ? changed : skipped;
        }
    return row[length];
}

static const char *typed;
static struct suggestion {
    size_t distance;
    char name[METRIC_NAME_BYTES];
} nearest[SUGGESTIONS];

static void consider(const char *base, const char *ending, size_t distance)
{
    struct suggestion new = {distance};

    snprintf(new.name, sizeof(new.name), "%s%s", base, ending);
    for (struct suggestion *kept = nearest; kept < nearest + SUGGESTIONS; kept++)
        if (!*kept->name || new.distance < kept->distance) {
            struct suggestion old = *kept;

            *kept = new;
            new = old;
        }
}

/* Only the metric that was meant, if it is spelled right, has its other endings considered. */
static void consider_metric(const char *base, const char *name, CUpti_MetricType type)
{
    PARAMETERS(CUpti_Profiler_Host_GetSubMetrics_Params, endings, .pHostObject = plan.host,
               .metricType = type, .pMetricName = name);
    const char *typed_ending = metric_ending(typed);
    char typed_base[METRIC_NAME_BYTES];

    snprintf(typed_base, sizeof(typed_base), "%.*s", (int)(typed_ending - typed), typed);

    size_t distance = edit_distance(base, typed_base);

    if (distance || !*typed_ending || profiler.ProfilerHostGetSubMetrics(&endings))
        consider(base, usual_endings[type], distance * METRIC_NAME_BYTES);
    else
        for (size_t i = 0; i < endings.numOfSubmetrics; i++)
            consider(base, endings.ppSubMetrics[i],
                     edit_distance(endings.ppSubMetrics[i], typed_ending));
}

static void refuse(const char *name)
{
    if (plan.count == MAX_METRICS)
        check("more than 63 metrics were asked for; take them in several runs");
    typed = name;
    visit_metrics(consider_metric);
    printf("this GPU has no metric '%s'; the nearest are %s, %s and %s, and --counters list shows "
           "all",
           name, nearest[0].name, nearest[1].name, nearest[2].name);
    exit(1);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;

    CUcontext context = open_device(argv[2]);
    const char *name;
    struct metric_session session = {0};

    if (!strcmp(argv[1], "list")) {
        visit_metrics(print_metric);
        return 0;
    }
    if (!strcmp(argv[1], "roofline")) {
        if (roofline_plan(&plan))
            check("this GPU lacks the metrics of a roofline");
    } else {
        plan_add(&plan, DURATION_METRIC);
        while ((name = strsep(&argv[1], ",")))
            if (plan_add(&plan, name) < 0)
                refuse(name);
    }
    check(plan_close(&plan));
    check(session_start(&session, &plan, context));
    session_stop(&session, (double[MAX_METRICS]){0});
    session_close(&session);
    return 0;
}
