/* The summary's tables, built from totals and merged with partial summaries. */
#ifndef IPROF_TALLY_SUMMARY_H
#define IPROF_TALLY_SUMMARY_H

#include "region_tree.h"
#include "totals.h"

/* In display order. The first three are the kinds of record that they add up. */
enum table_kind {
    TABLE_CALLS = RECORD_CALL,
    TABLE_COMMANDS = RECORD_COMMAND,
    TABLE_TRANSFERS = RECORD_TRANSFER,
    TABLE_REGION_COMMANDS,
    TABLE_REGION_TRANSFERS,
    TABLE_COUNTER,
    TABLE_KINDS,
};

/* The range of a row's sum across the ranks that have the row. */
struct spread {
    uint64_t ranks, min, max, slowest, sum;
};

struct row {
    char *name;
    struct statistic statistic;
    struct spread spread;
    bool encloses;       /* the total counts this time through other rows */
    GHashTable *by_rank; /* only while totals are being added */
};

/* The hosts, processes, threads, devices and ranks that a table or summary covers. */
struct scope {
    GHashTable *hostnames; /* interned */
    uint64_t processes, threads, devices, ranks;
};

struct table_key {
    uint64_t kind, level;        /* the level is 0 for device work, which has one table for all */
    const char *counter;         /* interned */
    const struct thread *thread; /* only in an extended summary, as is `device` */
    uint64_t device;
};

struct table {
    struct table_key key;
    struct scope scope;
    GHashTable *backends, *rows_by_name;
    GPtrArray *rows; /* largest first, once the summary is sorted */
    struct row total;
};

struct summary {
    GHashTable *by_key;
    GPtrArray *tables; /* once it is sorted */
    struct scope scope;
    GHashTable *backends;           /* interned */
    uint64_t timing[IPROF_SOURCES]; /* executions, by where their times come from */
    struct region_node *tree;
    uint64_t max_rows; /* that a view shows of the tree */
    bool is_extended, splits_by_region;
    bool has_others; /* the smallest rows of some table are summed in one */
};

void summary_init(struct summary *summary, bool is_extended, bool splits_by_region);
void summary_clear(struct summary *summary);

/* These create the table or row if it is absent. */
struct table *summary_table(struct summary *summary, struct table_key key);
struct row *table_row(struct table *table, const char *name);

/* Each call must add different processes and ranks, or the scopes count them twice. */
bool summary_add_totals(struct summary *summary, const struct totals *totals,
                        const struct context *context, GError **error);
void spread_merge(struct spread *into, const struct spread *from);

void summary_sort(struct summary *summary);

/* A rank that lacks the row counts as 0. */
static inline uint64_t spread_min(const struct summary *summary, const struct row *row)
{
    return row->spread.ranks < summary->scope.ranks ? 0 : row->spread.min;
}

/* Without what a launcher did, which the row's own sum has. */
static inline uint64_t spread_mean(const struct summary *summary, const struct row *row)
{
    return row->spread.sum / MAX(summary->scope.ranks, 1);
}

static inline bool summary_has_imbalance(const struct summary *summary)
{
    return summary->scope.ranks > 1 && !summary->is_extended;
}

#endif
