#include "tables.h"

#include <inttypes.h>

#include "completeness_text.h"
#include "ending_text.h"
#include "grid.h"
#include "plugins/base/hash_keys.h"
#include "plugins/base/text.h"
#include "plugins/reports/metadata/metadata.h"
#include "region_text.h"
#include "report_text.h"

static char *format_count(double count)
{
    return g_strdup_printf("%.0f", count);
}

static const struct style {
    const char *title, *sum, *share;
    char *(*format)(double);
} styles[TABLE_KINDS] = {
    [TABLE_CALLS] = {"API calls", "Time", "Time(%)", format_duration},
    [TABLE_COMMANDS] = {"Device profiling", "Time", "Time(%)", format_duration},
    [TABLE_TRANSFERS] = {"Explicit memory traffic", "Byte", "Byte(%)", format_bytes},
    [TABLE_REGION_COMMANDS] = {"Device time by region", "Time", NULL, format_duration},
    [TABLE_REGION_TRANSFERS] = {"Memory traffic by region", "Byte", NULL, format_bytes},
    [TABLE_COUNTER] = {"Counter", "Count", "Count(%)", format_count},
};

static void append_text(GString *to, const char *text)
{
    append_escaped(to, text, strlen(text));
}

/* The total has no average, minimum or maximum. */
static void add_cells(struct grid *grid, const struct table *table, const struct row *row,
                      int64_t max_name_size)
{
    const struct style *style = &styles[table->key.kind];
    const struct statistic *s = &row->statistic;
    bool is_total = row == &table->total;

    grid_add_name(grid, row->name, is_total ? -1 : max_name_size);
    grid_add(grid, style->format((double)s->sum));
    if (style->share)
        grid_add(grid, is_total ? g_strdup("100.00%")
                       : row->encloses
                           ? g_strdup("encloses")
                           : format_percent((double)s->sum, (double)table->total.statistic.sum));
    grid_add_count(grid, s->count);
    grid_add(grid, is_total ? NULL : style->format((double)s->sum / (double)s->count));
    grid_add(grid, is_total ? NULL : style->format((double)s->min));
    grid_add(grid, is_total ? NULL : style->format((double)s->max));
    if (table->key.kind == TABLE_CALLS)
        grid_add_count(grid, s->failed);
}

/* Regions nest, so their tables have no shares and no total. */
void write_rows(const struct table *table, int64_t max_name_size, GString *to)
{
    const struct style *style = &styles[table->key.kind];
    struct grid grid = style->share
                           ? grid_new("Name", style->sum, style->share, "Calls", "Average", "Min",
                                      "Max", table->key.kind == TABLE_CALLS ? "Failed" : NULL, NULL)
                           : grid_new("Name", style->sum, "Calls", "Average", "Min", "Max", NULL);

    for (guint i = 0; i < table->rows->len; i++)
        add_cells(&grid, table, table->rows->pdata[i], max_name_size);
    if (style->share)
        add_cells(&grid, table, &table->total, max_name_size);
    grid_write(&grid, to);
}

char *table_title(const struct table *table)
{
    GString *to = g_string_new(styles[table->key.kind].title);
    g_autoptr(GPtrArray) backends = sorted_values(table->backends, (GCompareFunc)g_strcmp0);

    if (table->key.counter)
        append_text(g_string_append_c(to, ' '), table->key.counter);
    for (guint i = 0; table->key.level > 1 && i < backends->len; i++) {
        const char *backend = backends->pdata[i];

        append_text(g_string_append(to, i ? ", " : " ("), *backend ? backend : "regions");
        if (i + 1 == backends->len)
            g_string_append_c(to, ')');
    }
    return g_string_free(to, false);
}

static void write_title(GString *to, const struct table *table)
{
    const struct thread *thread = table->key.thread;
    bool has_devices =
        table->key.kind == TABLE_COMMANDS || table->key.kind == TABLE_REGION_COMMANDS;
    g_autofree char *title = table_title(table);

    g_string_append(to, title);
    if (thread) {
        append_text(g_string_append(to, " | Hostname: "), thread->process->hostname);
        if (thread->process->rank >= 0)
            g_string_append_printf(to, " | Rank: %" PRId64, thread->process->rank);
        g_string_append_printf(to, " | Process: %" PRId64 " | Thread: %" PRId64,
                               thread->process->pid, thread->tid);
        if (has_devices)
            g_string_append_printf(to, " | Device pointer: 0x%" PRIx64, table->key.device);
    } else {
        g_string_append_printf(to, " | %u Hostnames | %" PRIu64 " Processes | %" PRIu64 " Threads",
                               g_hash_table_size(table->scope.hostnames), table->scope.processes,
                               table->scope.threads);
        if (has_devices)
            g_string_append_printf(to, " | %" PRIu64 " Device pointers", table->scope.devices);
    }
    g_string_append(to, table->key.counter ? " | Kernels ran one at a time\n\n" : "\n\n");
}

static void write_imbalance(GString *to, const struct summary *summary, const struct table *table,
                            int64_t max_name_size)
{
    char *(*format)(double) = styles[table->key.kind].format;
    g_autofree char *title = table_title(table);
    struct grid grid =
        grid_new("Name", "Min", "Mean", "Max",
                 table->key.kind == TABLE_TRANSFERS ? "Busiest rank" : "Rank of max", NULL);

    for (guint i = 0; i <= table->rows->len; i++) {
        const struct row *row = i < table->rows->len ? table->rows->pdata[i] : &table->total;

        if (!row->spread.ranks)
            continue;
        grid_add_name(&grid, row->name, row == &table->total ? -1 : max_name_size);
        grid_add(&grid, format((double)spread_min(summary, row)));
        grid_add(&grid, format((double)spread_mean(summary, row)));
        grid_add(&grid, format((double)row->spread.max));
        grid_add_count(&grid, row->spread.slowest);
    }
    g_string_append_printf(to, "Imbalance: %s | %" PRIu64 " Ranks\n\n", title,
                           summary->scope.ranks);
    grid_write(&grid, to);
}

static void write_facts(GString *to, const struct facts *facts)
{
    g_string_append(to, "Metadata\n\n");
    for (int kind = 0; kind < FACT_LISTS; kind++) {
        g_autoptr(GList) values = facts_sorted(facts, kind);

        for (const GList *item = values; item; item = item->next) {
            g_string_append_printf(to, "%9s: ", fact_labels[kind].title);
            append_text(to, item->data);
            g_string_append_c(to, '\n');
        }
    }
}

void write_remarks(const struct results *results, GString *to)
{
    uint64_t by_events = results->summary.timing[IPROF_SOURCE_EVENTS];

    if (by_events)
        g_string_append_printf(to,
                               "Commands timed by events: %" PRIu64 ". Such times include launch "
                               "latency, and a graph's kernels are then not shown.\n",
                               by_events);
    completeness_write_remarks(&results->completeness, to);
}

void write_results(const struct results *results, int64_t max_name_size, GString *to)
{
    const struct summary *summary = &results->summary;

    if (results->facts)
        write_facts(to, results->facts);
    for (guint i = 0; i < summary->tables->len; i++) {
        write_title(new_paragraph(to), summary->tables->pdata[i]);
        write_rows(summary->tables->pdata[i], max_name_size, to);
    }
    region_tree_write(summary, max_name_size, to);
    for (guint i = 0; summary_has_imbalance(summary) && i < summary->tables->len; i++) {
        const struct table *table = summary->tables->pdata[i];

        if (table->key.kind <= TABLE_TRANSFERS)
            write_imbalance(new_paragraph(to), summary, table, max_name_size);
    }
    FOR_ITEMS (const struct report, report, results->reports)
        report_write(report, results->context, max_name_size, results->is_for_terminal, to);

    g_autoptr(GString) remarks = g_string_new(NULL);

    write_remarks(results, remarks);
    if (remarks->len)
        g_string_append(new_paragraph(to), remarks->str);
    if (!completeness_is_complete(&results->completeness))
        completeness_write(&results->completeness, results->context->mangle, new_paragraph(to));
    ending_write(results, max_name_size, to);
}
