/* Adds records up by kind, thread, name and device. */
#ifndef IPROF_TOTALS_H
#define IPROF_TOTALS_H

#include <glib.h>

#include "plugins/records/record.h"

struct total_key {
    const struct thread *thread;
    const struct name *name;
    uint64_t kind; /* enum record_kind */
    uint64_t device;
    uint64_t sizes[6]; /* all 0 unless kernels are split by size */
};

struct total {
    struct total_key key;
    struct statistic statistic;
};

enum { RECENT_TOTALS = 4096 };

struct totals {
    bool splits_kernels;
    bool has_sums;   /* from summary mode, which knows no sizes to split by */
    GHashTable *all; /* a set of struct total */
    struct total *recent[RECENT_TOTALS];
};

void totals_init(struct totals *totals);
void totals_clear(struct totals *totals);

/* Skips the kinds of record that have no totals, and says whether there were any. */
bool totals_add(struct totals *totals, const struct record *records, size_t count);

/* Merging is associative and commutative, so the order of records never shows. */
void statistic_merge(struct statistic *into, const struct statistic *from);

#endif
