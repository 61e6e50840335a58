#include "summary.h"

#include <inttypes.h>

#include "plugins/base/errors.h"
#include "plugins/base/hash_keys.h"
#include "plugins/base/largest_rows.h"
#include "plugins/symbols/demangle.h"

/* The limit on the rows of all tables together, and the fewest rows that one table is cut to. */
enum { MAX_ROWS = 5000, MIN_ROW_LIMIT = 100 };

KEYED_TABLE(table)

/* Something that a scope has counted: a process, thread, device or rank. */
struct member {
    struct member_key {
        const uint64_t *count;
        const void *owner, *backend;
        uint64_t number;
    } key;
};

KEYED_TABLE(member)

struct builder {
    struct summary *summary;
    const struct context *context;
    GHashTable *members; /* NULL in the first pass, which finds the largest rows */
    struct largest *largest, *largest_paths;
    GHashTable *enclosing; /* by layer: the names whose work is shown in a lower layer too */
};

static void free_row(void *data)
{
    struct row *row = data;

    g_free(row->name);
    g_free(row);
}

static void free_table(void *data)
{
    struct table *table = data;

    g_hash_table_unref(table->scope.hostnames);
    g_hash_table_unref(table->backends);
    g_hash_table_unref(table->rows_by_name);
    g_ptr_array_unref(table->rows);
    g_free(table);
}

void summary_init(struct summary *summary, bool is_extended, bool splits_by_region)
{
    *summary = (struct summary){.by_key = table_table(free_table),
                                .tables = g_ptr_array_new(),
                                .scope.hostnames = g_hash_table_new(NULL, NULL),
                                .backends = g_hash_table_new(NULL, NULL),
                                .tree = region_tree_new(),
                                .max_rows = UINT64_MAX,
                                .is_extended = is_extended,
                                .splits_by_region = splits_by_region};
}

void summary_clear(struct summary *summary)
{
    region_tree_free(summary->tree);
    g_ptr_array_unref(summary->tables);
    g_hash_table_unref(summary->by_key);
    g_hash_table_unref(summary->backends);
    g_hash_table_unref(summary->scope.hostnames);
}

struct table *summary_table(struct summary *summary, struct table_key key)
{
    struct table *table = table_at(summary->by_key, key);

    if (!table->rows) {
        table->scope.hostnames = g_hash_table_new(NULL, NULL);
        table->backends = g_hash_table_new(NULL, NULL);
        table->rows_by_name = g_hash_table_new(g_str_hash, g_str_equal);
        table->rows = g_ptr_array_new_with_free_func(free_row);
        table->total.name = "Total";
        g_ptr_array_add(summary->tables, table);
    }
    return table;
}

struct row *table_row(struct table *table, const char *name)
{
    struct row *row = g_hash_table_lookup(table->rows_by_name, name);

    if (!row) {
        row = g_new0(struct row, 1);
        row->name = g_strdup(name);
        g_hash_table_insert(table->rows_by_name, row->name, row);
        g_ptr_array_add(table->rows, row);
    }
    return row;
}

void spread_merge(struct spread *into, const struct spread *from)
{
    if (!from->ranks)
        return;
    if (!into->ranks || from->max > into->max ||
        (from->max == into->max && from->slowest < into->slowest)) {
        into->max = from->max;
        into->slowest = from->slowest;
    }
    into->min = into->ranks ? MIN(into->min, from->min) : from->min;
    into->ranks += from->ranks;
    into->sum = saturating_add(into->sum, from->sum);
}

static void count_once(GHashTable *members, uint64_t *count, const void *owner, const void *backend,
                       uint64_t number)
{
    guint before = g_hash_table_size(members);

    member_at(members, (struct member_key){count, owner, backend, number});
    *count += g_hash_table_size(members) - before;
}

static void scope_add(struct scope *scope, GHashTable *members, const struct total_key *key)
{
    const struct process *process = key->thread->process;

    g_hash_table_add(scope->hostnames, (void *)process->hostname);
    count_once(members, &scope->processes, process, NULL, 0);
    count_once(members, &scope->threads, key->thread, NULL, 0);
    if (process->rank >= 0)
        count_once(members, &scope->ranks, NULL, NULL, (uint64_t)process->rank);
    /* A handle means something only within its process and API. */
    if (key->kind == RECORD_COMMAND)
        count_once(members, &scope->devices, process, key->name->backend, key->device);
}

static void row_add(struct row *row, const struct total *total)
{
    int64_t rank = total->key.thread->process->rank;

    statistic_merge(&row->statistic, &total->statistic);
    if (rank < 0)
        return;
    if (!row->by_rank)
        row->by_rank = g_hash_table_new(NULL, NULL);

    uint64_t sum = (uintptr_t)g_hash_table_lookup(row->by_rank, (void *)rank);

    g_hash_table_insert(row->by_rank, (void *)rank,
                        (void *)saturating_add(sum, total->statistic.sum));
}

static void add_rank(void *rank, void *sum, void *spread)
{
    spread_merge(spread, &(struct spread){1, (uintptr_t)sum, (uintptr_t)sum, (uintptr_t)rank,
                                          (uintptr_t)sum});
}

static void compute_spread(void *data, void *unused)
{
    struct row *row = data;

    (void)unused;
    if (row->by_rank)
        g_hash_table_foreach(row->by_rank, add_rank, &row->spread);
    g_clear_pointer(&row->by_rank, g_hash_table_unref);
}

static bool encloses(const struct builder *builder, const struct total_key *key)
{
    return key->kind == RECORD_ENCLOSURE ||
           (key->kind != RECORD_CALL && g_hash_table_contains(builder->enclosing, key->name));
}

static void add_to(const struct builder *builder, enum table_kind kind, int level, const char *name,
                   const struct total *total)
{
    const struct total_key *key = &total->key;
    bool is_extended = builder->summary->is_extended && kind != TABLE_COUNTER;
    bool has_levels = key->kind == RECORD_CALL || key->kind == RECORD_TRANSFER;
    struct table *table = summary_table(
        builder->summary,
        (struct table_key){kind, has_levels ? level : 0, key->counter ? key->counter->text : NULL,
                           is_extended ? key->thread : NULL, is_extended ? key->device : 0});

    if (!builder->members) {
        largest_weigh(builder->largest, table, name, total->statistic.sum);
        return;
    }
    /* An enclosing row is not in the total, so it cannot be summed with rows that are. */
    if (!encloses(builder, key))
        name = largest_row(builder->largest, table, name);

    struct row *row = table_row(table, strcmp(name, "Total") ? name : "Total (name)");

    row_add(row, total);
    if (encloses(builder, key))
        row->encloses = true;
    else
        row_add(&table->total, total);
    g_hash_table_add(table->backends, (void *)key->name->backend);
    scope_add(&table->scope, builder->members, key);
}

static void append_sizes(GString *name, const char *title, const uint64_t *sizes)
{
    if (sizes[0] || sizes[1] || sizes[2])
        g_string_append_printf(name, " %s={%" PRIu64 ",%" PRIu64 ",%" PRIu64 "}", title, sizes[0],
                               sizes[1], sizes[2]);
}

static void prepend_label(GString *name, const struct name *label, bool mangle)
{
    g_autofree char *text = display_name(label->text, mangle);

    g_string_prepend(g_string_prepend(name, " / "), text);
}

/* Summary mode and minimal mode record no enclosing calls, but a name knows the command above it.
 */
static void label_by_layers(GString *name, const struct total_key *key,
                            const struct context *context)
{
    gsize bare_length = name->len;

    for (const struct within *within = key->within; within; within = within->outer)
        if (within->region->level < LEAST_LABEL_LEVEL &&
            within->region->backend != key->name->backend && context_shows(context, within->region))
            prepend_label(name, within->region, context->mangle);
    if (name->len == bare_length && key->name->above && context_shows(context, key->name->above))
        prepend_label(name, key->name->above, context->mangle);
}

static void add_total(const struct builder *builder, const struct total *total, int level)
{
    const struct total_key *key = &total->key;
    const struct context *context = builder->context;
    g_autofree char *text = display_name(key->name->text, context->mangle);
    g_autoptr(GString) name = g_string_new(text);
    bool is_labelled = !builder->summary->splits_by_region;

    append_sizes(name, "global", key->sizes);
    append_sizes(name, "local", key->sizes + 3);
    if (context->selection.by_layer)
        label_by_layers(name, key, context);
    for (const struct within *within = key->within; within; within = within->outer) {
        if (within->region->level < MAX(LEAST_LABEL_LEVEL, key->name->level + 1) ||
            !context_shows(context, within->region))
            continue;

        g_autofree char *region = display_name(within->region->text, context->mangle);

        if (!encloses(builder, key))
            add_to(builder,
                   key->kind == RECORD_COMMAND ? TABLE_REGION_COMMANDS : TABLE_REGION_TRANSFERS,
                   level, region, total);
        if (!is_labelled)
            prepend_label(name, within->region, context->mangle);
        is_labelled = true;
    }
    add_to(builder,
           key->counter                    ? TABLE_COUNTER
           : key->kind == RECORD_ENCLOSURE ? TABLE_COMMANDS
                                           : (enum table_kind)key->kind,
           level, name->str, total);
}

static void add_to_tree(const struct builder *builder, const struct total *total)
{
    if (builder->members)
        region_tree_add(builder->summary->tree, builder->largest_paths, total, builder->context);
    else
        region_tree_weigh(builder->largest_paths, total, builder->context);
}

static void visit_total(const struct total *total, void *data)
{
    const struct builder *builder = data;
    int level = selection_level(&builder->context->selection, total->key.name);

    if (level >= 0 && (total->key.kind == RECORD_REGION ||
                       (total->key.kind == RECORD_COMMAND && !encloses(builder, &total->key))))
        add_to_tree(builder, total);
    if (total->key.kind == RECORD_REGION)
        return;
    if (level >= 0)
        add_total(builder, total, level);
    if (level < 0 || !builder->members)
        return;
    g_hash_table_add(builder->summary->backends, (void *)total->key.name->backend);
    scope_add(&builder->summary->scope, builder->members, &total->key);
    if (total->key.kind == RECORD_COMMAND)
        builder->summary->timing[total->key.source] += total->statistic.count;
}

static void find_enclosing(const struct total *total, void *data)
{
    const struct builder *builder = data;
    const struct name *name = total->key.name;

    for (const struct name *above = name->above; above && context_shows(builder->context, name);
         above = above->above)
        g_hash_table_add(builder->enclosing, (void *)above);
}

bool summary_add_totals(struct summary *summary, const struct totals *totals,
                        const struct context *context, GError **error)
{
    g_autoptr(GHashTable) members = member_table(g_free), enclosing = g_hash_table_new(NULL, NULL);
    struct builder builder = {summary, context, NULL, largest_new(), largest_new(), enclosing};
    bool is_read =
        (!context->selection.by_layer || totals_visit(totals, find_enclosing, &builder)) &&
        totals_visit(totals, visit_total, &builder);

    summary->has_others |= largest_choose(builder.largest, MAX_ROWS, MIN_ROW_LIMIT);
    summary->has_others |= largest_choose(builder.largest_paths, MAX_TREE_NODES, 1);
    builder.members = members;
    is_read = is_read && totals_visit(totals, visit_total, &builder);
    largest_free(builder.largest);
    largest_free(builder.largest_paths);
    FOR_EACH (struct table, table, summary->by_key) {
        g_ptr_array_foreach(table->rows, compute_spread, NULL);
        compute_spread(&table->total, NULL);
    }
    return is_read || fail(error, "cannot read back a temporary file in %s", g_get_tmp_dir());
}

static int compare_tables(const void *left, const void *right)
{
    const struct table_key *a = *(void *const *)left, *b = *(void *const *)right;
    int order = a->kind != b->kind ? COMPARE(a->kind, b->kind) : COMPARE(a->level, b->level);

    if (!order)
        order = g_strcmp0(a->counter, b->counter);
    if (!order && a->thread != b->thread)
        order = process_compare(a->thread->process, b->thread->process);
    if (!order && a->thread != b->thread)
        order = COMPARE(a->thread->tid, b->thread->tid);
    return order ? order : COMPARE(a->device, b->device);
}

static int compare_rows(const void *left, const void *right)
{
    const struct row *a = *(void *const *)left, *b = *(void *const *)right;
    int order = COMPARE(b->statistic.sum, a->statistic.sum);

    return order ? order : strcmp(a->name, b->name);
}

void summary_sort(struct summary *summary)
{
    g_ptr_array_sort(summary->tables, compare_tables);
    FOR_EACH (struct table, table, summary->by_key)
        g_ptr_array_sort(table->rows, compare_rows);
}
