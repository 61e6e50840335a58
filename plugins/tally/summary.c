#include "summary.h"

#include <inttypes.h>
#include <string.h>

#include "plugins/view/text.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static void scope_init(struct scope *scope)
{
    scope->hostnames = g_hash_table_new(NULL, NULL);
    scope->processes = g_hash_table_new(NULL, NULL);
    scope->threads = g_hash_table_new(NULL, NULL);
    scope->devices = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static void scope_clear(struct scope *scope)
{
    g_hash_table_unref(scope->hostnames);
    g_hash_table_unref(scope->processes);
    g_hash_table_unref(scope->threads);
    g_hash_table_unref(scope->devices);
}

static void scope_add(struct scope *scope, const struct total_key *key)
{
    const struct process *process = key->thread->process;

    g_hash_table_add(scope->hostnames, (void *)process->hostname);
    g_hash_table_add(scope->processes, (void *)process);
    g_hash_table_add(scope->threads, (void *)key->thread);
    /* A handle means something only within its process and API. */
    if (key->kind == RECORD_COMMAND)
        g_hash_table_add(scope->devices, g_strdup_printf("%p %s %" PRIx64, (const void *)process,
                                                         key->name->backend, key->device));
}

static void free_row(void *data)
{
    struct row *row = data;

    g_free(row->name);
    g_free(row);
}

static void free_table(void *data)
{
    struct table *table = data;

    scope_clear(&table->scope);
    g_hash_table_unref(table->backends);
    g_ptr_array_unref(table->rows);
    g_free(table);
}

static int compare_tables(const void *left, const void *right)
{
    const struct table *a = left, *b = right;
    int order = a->kind != b->kind ? COMPARE(a->kind, b->kind) : COMPARE(a->level, b->level);

    if (!order && a->thread != b->thread)
        order = process_compare(a->thread->process, b->thread->process);
    if (!order && a->thread != b->thread)
        order = COMPARE(a->thread->tid, b->thread->tid);
    return order ? order : COMPARE(a->device, b->device);
}

static int compare_row_names(const void *a, const void *b)
{
    return strcmp((*(struct row *const *)a)->name, (*(struct row *const *)b)->name);
}

static int compare_row_sums(const void *a, const void *b)
{
    int order =
        COMPARE((*(struct row *const *)b)->statistic.sum, (*(struct row *const *)a)->statistic.sum);

    return order ? order : compare_row_names(a, b);
}

static void append_sizes(GString *name, const char *title, const uint64_t *sizes)
{
    if (sizes[0] || sizes[1] || sizes[2])
        g_string_append_printf(name, " %s={%" PRIu64 ",%" PRIu64 ",%" PRIu64 "}", title, sizes[0],
                               sizes[1], sizes[2]);
}

static char *row_name(const struct total_key *key, bool mangle)
{
    g_autofree char *text = display_name(key->name->text, mangle);
    GString *name = g_string_new(text);

    append_sizes(name, "global", key->sizes);
    append_sizes(name, "local", key->sizes + 3);
    if (!strcmp(name->str, "Total"))
        g_string_append(name, " (name)");
    return g_string_free(name, false);
}

static struct table *table_for(GTree *tables, const struct table *wanted)
{
    struct table *table = g_tree_lookup(tables, wanted);

    if (!table) {
        table = g_new(struct table, 1);
        *table = *wanted;
        scope_init(&table->scope);
        table->backends = g_hash_table_new(NULL, NULL);
        table->rows = g_ptr_array_new_with_free_func(free_row);
        g_tree_insert(tables, table, table);
    }
    return table;
}

/* Merges the rows that bear one name, and sorts them. */
static gboolean finish_table(void *key, void *value, void *tables)
{
    struct table *table = value;
    GPtrArray *rows = g_ptr_array_new_with_free_func(free_row);
    struct row *last = NULL;

    (void)key;
    g_ptr_array_sort(table->rows, compare_row_names);
    for (guint i = 0; i < table->rows->len; i++) {
        struct row *row = table->rows->pdata[i];

        if (!last || strcmp(last->name, row->name) != 0) {
            last = g_new0(struct row, 1);
            last->name = g_steal_pointer(&row->name);
            g_ptr_array_add(rows, last);
        }
        statistic_merge(&last->statistic, &row->statistic);
        statistic_merge(&table->total, &row->statistic);
    }
    g_ptr_array_sort(rows, compare_row_sums);
    g_ptr_array_unref(table->rows);
    table->rows = rows;
    g_ptr_array_add(tables, table);
    return false;
}

void summary_build(struct summary *summary, const struct totals *totals, const struct view *view,
                   bool is_extended)
{
    g_autoptr(GTree) tables = g_tree_new(compare_tables);
    GHashTableIter all;
    void *item;

    summary->tables = g_ptr_array_new_with_free_func(free_table);
    summary->is_extended = is_extended;
    scope_init(&summary->scope);
    g_hash_table_iter_init(&all, totals->all);
    while (g_hash_table_iter_next(&all, &item, NULL)) {
        const struct total *total = item;
        const struct total_key *key = &total->key;
        int level = selection_level(&view->selection, key->name);

        if (level < 0)
            continue;

        struct table *table =
            table_for(tables, &(struct table){
                                  .kind = key->kind,
                                  .level = key->kind == RECORD_COMMAND ? 0 : level,
                                  .thread = is_extended ? key->thread : NULL,
                                  .device = is_extended ? key->device : 0,
                              });
        struct row *row = g_new(struct row, 1);

        *row = (struct row){row_name(key, view->mangle), total->statistic};
        g_ptr_array_add(table->rows, row);
        g_hash_table_add(table->backends, (void *)key->name->backend);
        g_hash_table_add(view->shown_backends, (void *)key->name->backend);
        scope_add(&table->scope, key);
        scope_add(&summary->scope, key);
    }
    g_tree_foreach(tables, finish_table, summary->tables);
}

void summary_clear(struct summary *summary)
{
    g_ptr_array_unref(summary->tables);
    scope_clear(&summary->scope);
}
