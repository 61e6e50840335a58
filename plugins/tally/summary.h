/* Folds totals into the sorted tables that are shown. */
#ifndef IPROF_SUMMARY_H
#define IPROF_SUMMARY_H

#include "plugins/view/sink.h"
#include "totals.h"

struct row {
    char *name;
    struct statistic statistic;
};

/* Sets of what something covers. */
struct scope {
    GHashTable *hostnames, *processes, *threads, *devices;
};

struct table {
    enum record_kind kind;
    int level;                   /* 0 for device work, which has one table for all */
    const struct thread *thread; /* only in an extended summary, as is `device` */
    uint64_t device;
    struct scope scope;
    GHashTable *backends;
    GPtrArray *rows; /* largest first */
    struct statistic total;
};

struct summary {
    GPtrArray *tables; /* in the order of showing */
    struct scope scope;
    bool is_extended;
};

void summary_build(struct summary *summary, const struct totals *totals, const struct view *view,
                   bool is_extended);
void summary_clear(struct summary *summary);

#endif
