#include "overview.h"

#include "plugins/base/hash_keys.h"
#include "plugins/model/lifetime.h"
#include "plugins/reports/idle/idle.h"
#include "shared_devices.h"
#include "warm_up.h"

/* Busy and idle time are unknown if more than this part of them came too late to be placed. */
enum { LATE_SHARE = 1000 };

/* A run's lifetime, or the use of a device by processes that were followed together. */
struct period {
    int64_t begin_ns, end_ns;
    const char *device; /* interned; NULL for one that no other process can be known to share */
    uint64_t busy_ns, idle_ns, handover_ns;
    bool has_uuid;
};

/* What merges. */
struct figures {
    GArray *lifetimes, *uses;
    bool lacks_times, lacks_events, was_paused;
    int64_t window_ns; /* the earliest start of a kept window, or 0 */
};

struct run_overview {
    const struct context *context;
    const struct idle *idle;
    struct figures merged;
    struct shared_devices shared; /* those that were merged */
    struct warm_ups warm_ups;
};

static struct figures figures_new(void)
{
    return (struct figures){g_array_new(false, false, sizeof(struct period)),
                            g_array_new(false, false, sizeof(struct period))};
}

static void figures_clear(struct figures *figures)
{
    g_array_unref(figures->lifetimes);
    g_array_unref(figures->uses);
}

static void *create(const struct context *context)
{
    struct run_overview *overview = g_new(struct run_overview, 1);
    struct idle *idle = context_report(context, &idle_report);

    *overview = (struct run_overview){context, idle, figures_new()};
    idle_observe(idle, warm_ups_observe, &overview->warm_ups);
    return overview;
}

static void destroy(void *report)
{
    figures_clear(&((struct run_overview *)report)->merged);
    shared_devices_clear(&((struct run_overview *)report)->shared);
    g_free(report);
}

static void add_lifetimes(const struct run_overview *overview, GArray *lifetimes)
{
    for (const char **text = overview->context->lifetimes; text && *text; text++) {
        struct program_lifetime lifetime = lifetime_parse(*text);

        g_array_append_vals(lifetimes, &(struct period){lifetime.begin_ns, lifetime.end_ns}, 1);
    }
    /* All that is known of a run that did not save its lifetime. */
    FOR_EACH (const struct run_events, run, idle_findings(overview->idle)->runs)
        g_array_append_vals(lifetimes, &(struct period){run->first_ns, run->last_ns}, 1);
}

static int64_t earliest(int64_t a_ns, int64_t b_ns)
{
    return a_ns && b_ns ? MIN(a_ns, b_ns) : a_ns + b_ns;
}

static struct figures gather(const struct run_overview *overview)
{
    const struct idle_findings *found = idle_findings(overview->idle);
    const struct figures *merged = &overview->merged;
    struct figures all = {g_array_copy(merged->lifetimes),
                          g_array_copy(merged->uses),
                          merged->lacks_times || found->lacks_times,
                          merged->lacks_events || found->lacks_events,
                          merged->was_paused || found->was_paused,
                          earliest(merged->window_ns, overview->context->window_ns)};

    /* Only some of a job's nodes dropped events, so the earliest window began with the run. */
    if (!all.window_ns && overview->context->completeness.counts[GAP_EARLIER])
        all.window_ns = 1;
    add_lifetimes(overview, all.lifetimes);
    FOR_ITEMS (const struct device_use, use, found->devices) {
        const struct device_identity *identity = use->identity;
        g_autofree char *device =
            identity ? g_strjoin(" ", identity->job, identity->hostname, identity->uuid, NULL)
            : use->label
                ? g_strjoin(" ", use->process->run, use->process->hostname, use->label, NULL)
                : NULL;

        all.lacks_events |= use->late_ns > (use->busy_ns + use->idle_ns) / LATE_SHARE;
        if (use->is_used)
            g_array_append_vals(all.uses,
                                &(struct period){use->first_ns, use->last_ns,
                                                 g_intern_string(device), use->busy_ns,
                                                 use->idle_ns, use->handover_ns, identity},
                                1);
    }
    return all;
}

static int compare_periods(const void *left, const void *right)
{
    const struct period *a = left, *b = right;
    int order = g_strcmp0(a->device, b->device);

    if (!order)
        order = COMPARE(a->begin_ns, b->begin_ns);
    return order ? order : COMPARE(a->end_ns, b->end_ns);
}

/* The length of their union, within the span and from `first_ns` on. */
static uint64_t wall_time(GArray *lifetimes, const struct context *context, int64_t first_ns)
{
    const struct span *span = &context->span;
    int64_t from_ns =
        span->begin_ns > 0 ? wrapping_add(context->start_ns, span->begin_ns) : first_ns;
    int64_t to_ns = INT64_MAX;
    uint64_t wall_ns = 0;

    if (span->end_ns < INT64_MAX - MAX(context->start_ns, 0))
        to_ns = wrapping_add(context->start_ns, span->end_ns);
    g_array_sort(lifetimes, compare_periods);
    for (guint i = 0; i < lifetimes->len; i++) {
        const struct period *lifetime = &g_array_index(lifetimes, struct period, i);
        int64_t begin_ns = MAX(lifetime->begin_ns, from_ns), end_ns = MIN(lifetime->end_ns, to_ns);

        if (begin_ns < end_ns) {
            wall_ns += (uint64_t)wrapping_subtract(end_ns, begin_ns);
            from_ns = end_ns;
        }
    }
    return wall_ns;
}

/* Processes that use a device of the same name and number one after the other share it. Those that
 * do so at once may each have been given a device of their own, and count apart. Returns false if
 * one UUID had such uses, whose union is not known. */
static bool add_uses(struct overview_totals *totals, GArray *uses)
{
    bool are_apart = true;
    g_autoptr(GArray) free_at = g_array_new(false, false, sizeof(int64_t));

    g_array_sort(uses, compare_periods);
    for (guint i = 0; i < uses->len; i++) {
        const struct period *use = &g_array_index(uses, struct period, i);
        guint device = 0;

        if (i && (!use->device || use->device != use[-1].device))
            g_array_set_size(free_at, 0);
        while (device < free_at->len && g_array_index(free_at, int64_t, device) > use->begin_ns)
            device++;
        if (device && use->has_uuid) {
            are_apart = false;
            continue;
        }
        if (device == free_at->len) {
            g_array_append_val(free_at, use->begin_ns);
            totals->devices++;
        }
        if (!totals->was_paused)
            totals->handover_ns +=
                use->handover_ns +
                (uint64_t)wrapping_subtract(use->begin_ns, g_array_index(free_at, int64_t, device));
        g_array_index(free_at, int64_t, device) = use->end_ns;
        totals->busy_ns += use->busy_ns;
        totals->idle_ns += use->idle_ns;
    }
    totals->idle_ns += totals->handover_ns;
    return are_apart;
}

struct overview_totals overview_totals(const void *report)
{
    const struct run_overview *overview = report;
    struct figures all = gather(overview);
    struct overview_totals totals = {wall_time(all.lifetimes, overview->context, all.window_ns),
                                     .are_gaps_true = !all.lacks_events,
                                     .was_paused = all.was_paused};

    totals.are_gaps_true &= add_uses(&totals, all.uses);
    totals.is_known = totals.devices && totals.are_gaps_true && !all.lacks_times;
    if (all.window_ns && span_is_whole(&overview->context->span))
        totals.whole_wall_ns = wall_time(all.lifetimes, overview->context, 0);
    figures_clear(&all);
    return totals;
}

static void add_shared_devices(const struct run_overview *overview, json_object *to)
{
    g_autoptr(json_object) merged = json_object_new_object();
    struct shared_devices all = {0};

    shared_devices_write(&overview->shared, merged);
    shared_devices_merge(&all, merged);
    shared_devices_find(&all, idle_findings(overview->idle)->devices);
    shared_devices_write(&all, to);
    shared_devices_clear(&all);
}

/* Not for ranks: merged nodes have no common start for --begin to count from. */
static void add_warm_up(const struct run_overview *overview, struct overview_totals totals,
                        json_object *to)
{
    const struct device_use *device = overview->warm_ups.device;
    const struct warm_up *found = warm_ups_choose(&overview->warm_ups);

    if (!found || !totals.is_known || device->process->rank >= 0 ||
        device->busy_ns != totals.busy_ns || device->idle_ns != totals.idle_ns)
        return;
    to = json_add_object(to, "warm_up");
    json_add_signed(to, "end", wrapping_subtract(found->end_ns, overview->context->start_ns));
    json_add_number(to, "busy", found->busy_ns);
    json_add_number(to, "idle", found->idle_ns);
}

static json_object *describe(const struct run_overview *overview, struct overview_totals totals)
{
    json_object *root = json_object_new_object();

    json_add_if(root, "wall", totals.wall_ns, totals.wall_ns);
    json_add_if(root, "busy", totals.is_known, totals.busy_ns / MAX(totals.devices, 1));
    json_add_if(root, "idle", totals.is_known, totals.idle_ns / MAX(totals.devices, 1));
    json_add_number(root, "devices", totals.devices);
    json_add(root, "paused", json_object_new_boolean(totals.was_paused));
    add_warm_up(overview, totals, root);
    add_shared_devices(overview, root);
    return root;
}

/* The dropped events' totals say nothing of when a device was busy. */
static json_object *to_json(const void *overview)
{
    struct overview_totals totals = overview_totals(overview);

    if (!totals.whole_wall_ns)
        return describe(overview, totals);

    json_object *root =
        describe(overview, (struct overview_totals){totals.whole_wall_ns, totals.devices,
                                                    .was_paused = totals.was_paused});

    json_add(root, "window", describe(overview, totals));
    return root;
}

static void write_periods(json_object *to, const GArray *periods)
{
    for (guint i = 0; i < periods->len; i++) {
        const struct period *period = &g_array_index(periods, struct period, i);
        json_object *item = json_add_object(to, NULL);

        json_add_signed(item, "begin", period->begin_ns);
        json_add_signed(item, "end", period->end_ns);
        json_add_text(item, "device", period->device);
        json_add_number(item, "busy", period->busy_ns);
        json_add_number(item, "idle", period->idle_ns);
        if (period->has_uuid)
            json_add_number(item, "handover", period->handover_ns);
    }
}

static json_object *to_partial(const void *overview)
{
    struct figures all = gather(overview);
    json_object *root = json_object_new_object();

    write_periods(json_add_array(root, "lifetimes"), all.lifetimes);
    write_periods(json_add_array(root, "uses"), all.uses);
    json_add_number(root, "lacks_times", all.lacks_times);
    json_add_number(root, "lacks_events", all.lacks_events);
    json_add_number(root, "was_paused", all.was_paused);
    add_shared_devices(overview, root);
    json_add_signed(root, "window", all.window_ns);
    figures_clear(&all);
    return root;
}

static void read_periods(GArray *periods, json_object *from)
{
    for (size_t i = 0; i < json_length(from); i++) {
        json_object *item = json_object_array_get_idx(from, i);
        struct period period = {json_object_get_int64(json_get(item, "begin")),
                                json_object_get_int64(json_get(item, "end")),
                                g_intern_string(json_text(item, "device")),
                                json_number(item, "busy"),
                                json_number(item, "idle"),
                                json_number(item, "handover"),
                                json_get(item, "handover")};

        g_array_append_val(periods, period);
    }
}

static void merge(void *overview, json_object *partial)
{
    struct figures *merged = &((struct run_overview *)overview)->merged;

    read_periods(merged->lifetimes, json_get(partial, "lifetimes"));
    read_periods(merged->uses, json_get(partial, "uses"));
    shared_devices_merge(&((struct run_overview *)overview)->shared, partial);
    merged->lacks_times |= json_number(partial, "lacks_times") != 0;
    merged->lacks_events |= json_number(partial, "lacks_events") != 0;
    merged->was_paused |= json_number(partial, "was_paused") != 0;
    merged->window_ns =
        earliest(merged->window_ns, json_object_get_int64(json_get(partial, "window")));
}

static const struct column columns[] = {{"wall", NULL, CELL_DURATION},
                                        {"busy", NULL, CELL_DURATION},
                                        {"idle", NULL, CELL_DURATION},
                                        {"devices", NULL, CELL_COUNT},
                                        {0}};

const struct report_class overview_report = {
    .name = "overview",
    .is_default = true,
    .tables = (const struct report_table[]){{"overview", NULL, NULL, columns}, {0}},
    .create = create,
    .destroy = destroy,
    .json = to_json,
    .partial = to_partial,
    .merge = merge,
};
