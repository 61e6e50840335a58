/* Pairs the beginnings and ends of regions, which need not nest or stay on one thread. */
#include "neutral.h"
#include "state.h"
#include "tracepoints/format.h"

struct open_region {
    uint64_t id;
    const struct name *name;
    int64_t begin_ns;
    unsigned depth; /* the least that was free, so that those of one depth never overlap */
};

#define REGIONS(thread) ((struct open_region *)(thread)->regions->data)

static void forget(struct thread_state *thread, guint index)
{
    g_hash_table_remove(thread->process->regions, (void *)REGIONS(thread)[index].id);
    g_array_remove_index(thread->regions, index);
    thread->is_within_stale = true;
}

static unsigned free_depth(const struct thread_state *thread)
{
    bool is_taken[MOST_DEPTH + 1] = {0};
    unsigned depth = 0;

    for (guint i = 0; thread->regions && i < thread->regions->len; i++)
        is_taken[REGIONS(thread)[i].depth] = true;
    while (is_taken[depth])
        depth++;
    return depth;
}

static void begin(struct thread_state *thread, struct open_region region, struct outlet *outlet)
{
    if (!thread->regions)
        thread->regions = g_array_new(false, false, sizeof(region));
    if (thread->regions->len == MOST_DEPTH) {
        outlet_gap(outlet, GAP_OPEN_CALL, REGIONS(thread)->name, 1);
        forget(thread, 0);
    }
    region.depth = free_depth(thread);
    g_array_append_val(thread->regions, region);
    g_hash_table_insert(thread->process->regions, (void *)region.id, thread);
    thread->is_within_stale = true;
}

static void add_call(const struct thread_state *thread, const struct open_region *region,
                     int64_t end_ns, unsigned flags, struct outlet *outlet)
{
    struct record *record =
        outlet_add(outlet, RECORD_CALL, 0, region->name, thread->thread, region->begin_ns);

    record->duration_ns = MAX(wrapping_subtract(end_ns, region->begin_ns), 0);
    record->flags = (uint8_t)flags;
    record->depth = (uint8_t)MIN(region->depth, UINT8_MAX);
}

void regions_feed(struct thread_state *thread, const struct event *event, struct outlet *outlet)
{
    const struct region_payload *payload = (const void *)event->payload;
    struct open_region region = {payload->id, name_of(thread->process, payload->name),
                                 event->time_ns};

    if (payload->edge == IPROF_REGION_BEGIN) {
        begin(thread, region, outlet);
        return;
    }
    if (payload->edge == IPROF_REGION_MARK) {
        region.depth = free_depth(thread);
        add_call(thread, &region, event->time_ns, RECORD_IS_REGION | RECORD_IS_MARK, outlet);
        return;
    }

    struct thread_state *owner = g_hash_table_lookup(thread->process->regions, (void *)region.id);

    for (guint i = owner ? owner->regions->len : 0; i--;) {
        if (REGIONS(owner)[i].id == region.id) {
            add_call(owner, &REGIONS(owner)[i], event->time_ns, RECORD_IS_REGION, outlet);
            forget(owner, i);
            return;
        }
    }
    outlet_gap(outlet, GAP_UNPAIRED_CALL, region.name, 1);
}

const struct within *regions_within(struct thread_state *thread)
{
    if (thread->is_within_stale) {
        thread->within = NULL;
        for (guint i = 0; i < thread->regions->len; i++)
            if (REGIONS(thread)[i].name->level >= LEAST_LABEL_LEVEL)
                thread->within = catalog_within(REGIONS(thread)[i].name, thread->within);
        thread->is_within_stale = false;
    }
    return thread->within;
}

void regions_abandon(struct thread_state *thread, enum gap gap, struct outlet *outlet)
{
    while (thread->regions && thread->regions->len) {
        outlet_gap(outlet, gap, REGIONS(thread)[thread->regions->len - 1].name, 1);
        forget(thread, thread->regions->len - 1);
    }
}
