#include "counted.h"

#include "tracepoints/format.h"

static void add_waiting(struct counted *counted, const struct name *name, uint64_t count)
{
    if (!counted->waiting)
        counted->waiting = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(
        counted->waiting, (void *)name,
        GSIZE_TO_POINTER(GPOINTER_TO_SIZE(g_hash_table_lookup(counted->waiting, name)) + count));
}

void counted_add(struct counted *counted, const struct total_payload *total,
                 const struct name *name, const struct process *process, int64_t time_ns,
                 struct outlet *outlet)
{
    static const enum record_kind kinds[] = {[IPROF_TOTAL_CALLS] = RECORD_CALL,
                                             [IPROF_TOTAL_COMMANDS] = RECORD_COMMAND,
                                             [IPROF_TOTAL_TRANSFERS] = RECORD_TRANSFER};

    if (total->kind == IPROF_TOTALS_BEGIN || total->kind == IPROF_TOTALS_END)
        counted->is_open = total->kind == IPROF_TOTALS_BEGIN;
    if (total->kind == IPROF_TOTALS_BEGIN && outlet->keeps_events)
        outlet_note(outlet,
                    "this was recorded in summary mode, which keeps totals and no single calls");
    if (total->kind == IPROF_TOTAL_SUBMITTED)
        add_waiting(counted, name, total->count);
    if (total->kind == IPROF_TOTAL_COMMANDS || total->kind == IPROF_TOTAL_SUSPECT)
        add_waiting(counted, name, -total->count);
    if (total->kind == IPROF_TOTAL_SUSPECT)
        outlet_gap(outlet, GAP_SUSPECT, name, total->count);
    if (total->kind >= G_N_ELEMENTS(kinds) || !total->count)
        return;

    struct record *record = outlet_add(outlet, RECORD_TOTAL, kinds[total->kind], name,
                                       catalog_thread(process, total->tid), time_ns);
    struct statistic *statistic = batch_allocate(outlet->batch, sizeof(*statistic));

    *statistic =
        (struct statistic){total->sum, total->count, total->min, total->max, total->failed};
    record->device = total->device;
    record->statistic = statistic;
}

static void report_waiting(void *name, void *count, void *outlet)
{
    if ((gssize)GPOINTER_TO_SIZE(count) > 0)
        outlet_gap(outlet, GAP_UNTIMED, name, GPOINTER_TO_SIZE(count));
}

void counted_finish(struct counted *counted, struct outlet *outlet)
{
    if (counted->is_open)
        outlet_note(outlet, "a process in summary mode did not exit normally, so each of its "
                            "threads' last totals are missing");
    if (counted->waiting) {
        g_hash_table_foreach(counted->waiting, report_waiting, outlet);
        g_hash_table_unref(counted->waiting);
    }
    *counted = (struct counted){0};
}
