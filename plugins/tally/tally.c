#include "tally.h"

#include "report.h"
#include "tables.h"

struct tally {
    struct view view;
    bool extended, json, metadata;
    int64_t max_name_size;
    struct totals totals;
    struct facts facts;
};

static const struct parameter parameters[] = {
    PARAMETER(tally, "extended", PARAMETER_BOOL, extended),
    PARAMETER(tally, "json", PARAMETER_BOOL, json),
    PARAMETER(tally, "metadata", PARAMETER_BOOL, metadata),
    PARAMETER(tally, "kernel-verbose", PARAMETER_BOOL, totals.splits_kernels),
    PARAMETER(tally, "max-name-size", PARAMETER_INTEGER, max_name_size),
    {0},
};

static void start(struct view *view)
{
    struct tally *tally = (struct tally *)view;

    tally->max_name_size = 80;
    totals_init(&tally->totals);
    facts_init(&tally->facts);
}

static void consume(struct view *view, const struct record *records, size_t count)
{
    struct tally *tally = (struct tally *)view;

    if (!totals_add(&tally->totals, records, count) || !tally->metadata)
        return;
    for (const struct record *record = records; record < records + count; record++)
        if (record->kind == RECORD_FACT && selection_level(&view->selection, record->name) >= 0)
            facts_add(&tally->facts, record);
}

static void finish(struct view *view)
{
    struct tally *tally = (struct tally *)view;
    const struct facts *facts = tally->metadata ? &tally->facts : NULL;
    struct summary summary;

    if (tally->totals.splits_kernels && tally->totals.has_sums)
        completeness_add(
            &view->completeness, GAP_NOTE,
            catalog_name("", 0, "kernels recorded in summary mode cannot be split by size"), 1);
    summary_build(&summary, &tally->totals, view, tally->extended);
    if (tally->json)
        write_json(&summary, facts, view);
    else
        write_tables(&summary, facts, tally->max_name_size, view);
    summary_clear(&summary);
}

static void clear(struct view *view)
{
    struct tally *tally = (struct tally *)view;

    totals_clear(&tally->totals);
    facts_clear(&tally->facts);
}

const struct view_class tally_view = {
    sizeof(struct tally), parameters, false, start, consume, finish, clear};
