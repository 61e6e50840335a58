#include "document.h"

#include "plugins/base/hash_keys.h"
#include "plugins/base/json_deferred.h"
#include "plugins/reports/tally/region_rows.h"
#include "plugins/views/text/tables.h"

struct placed_row {
    const struct row *row;
    const struct table *table;
    const struct summary *summary;
};

static json_object *new_row(const void *data)
{
    const struct placed_row *placed = data;
    const struct row *row = placed->row;
    const struct table *table = placed->table;
    const struct summary *summary = placed->summary;
    const struct statistic *s = &row->statistic;
    json_object *to = json_object_new_object();

    if (table->key.kind == TABLE_TRANSFERS || table->key.kind == TABLE_REGION_TRANSFERS)
        json_add_number(to, "bytes", s->sum);
    json_add_number(to, "time", s->sum);
    json_add_number(to, "call", s->count);
    json_add_number(to, "min", s->min);
    json_add_number(to, "max", s->max);
    if (table->key.kind == TABLE_CALLS)
        json_add_number(to, "error", s->failed);
    if (row->encloses)
        json_add(to, "encloses", json_object_new_boolean(true));
    if (summary_has_imbalance(summary) && row->spread.ranks) {
        json_object *ranks = json_add_object(to, "ranks");

        json_add_number(ranks, "min", spread_min(summary, row));
        json_add_number(ranks, "mean", spread_mean(summary, row));
        json_add_number(ranks, "max", row->spread.max);
        json_add_number(ranks, "slowest", row->spread.slowest);
    }
    return to;
}

static void add_row(json_object *data, struct placed_row placed)
{
    json_add(data, placed.row->name, json_deferred(new_row, &placed, sizeof(placed)));
}

static bool is_of_devices(const struct table *table)
{
    return table->key.kind == TABLE_COMMANDS || table->key.kind == TABLE_REGION_COMMANDS;
}

static json_object *new_table(const struct table *table, const struct summary *summary)
{
    const struct thread *thread = table->key.thread;
    json_object *object = json_object_new_object();

    if (thread) {
        json_add_text(object, "Hostname", thread->process->hostname);
        if (thread->process->rank >= 0)
            json_add_signed(object, "Rank", thread->process->rank);
        json_add_signed(object, "Process", thread->process->pid);
        json_add_signed(object, "Thread", thread->tid);
        if (is_of_devices(table))
            json_add_number(object, "Device pointer", table->key.device);
    }

    json_object *data = json_add_object(object, "data");

    for (guint i = 0; i < table->rows->len; i++)
        add_row(data, (struct placed_row){table->rows->pdata[i], table, summary});
    /* Regions nest, so their sum means nothing. */
    if (table->key.kind <= TABLE_TRANSFERS)
        add_row(data, (struct placed_row){&table->total, table, summary});
    return object;
}

static void add_counter(json_object *counters, const struct table *table)
{
    g_autofree char *name = g_utf8_make_valid(table->key.counter, -1);

    for (guint i = 0; i < table->rows->len; i++) {
        const struct row *row = table->rows->pdata[i];

        json_add_number(json_ensure(counters, row->name), name, row->statistic.sum);
    }
}

static void add_table(json_object *root, const struct table *table, const struct summary *summary)
{
    json_object *parent = table->key.kind > TABLE_TRANSFERS ? json_ensure(root, "regions") : root;
    g_autofree char *level = g_strdup_printf("%d", (int)table->key.level);
    const char *key = is_of_devices(table) ? "device" : level;

    if (!is_of_devices(table))
        parent = json_ensure(parent, table->key.kind == TABLE_CALLS ? "host" : "traffic");
    if (!summary->is_extended)
        json_add(parent, key, new_table(table, summary));
    else
        json_add(json_get(parent, key) ? json_get(parent, key) : json_add_array(parent, key), NULL,
                 new_table(table, summary));
}

static json_object *new_region_row(const void *data)
{
    const struct region_row *row = data;
    json_object *to = json_object_new_object();

    json_add_text(to, "name", row->name);
    json_add_number(to, "depth", row->depth);
    json_add_number(to, "call", row->figures.calls);
    json_add_if(to, "time", row->figures.calls, row->figures.time_ns);
    json_add_if(to, "self_time", row->has_self_time, row->self_ns);
    json_add_number(to, "commands", row->figures.commands);
    json_add_number(to, "device_time", row->figures.device_ns);
    json_add_number(to, "self_device_time", row->self_device_ns);
    return to;
}

/* A flat list, since parsers limit how deep JSON may nest. */
static void add_region_tree(json_object *list, const struct summary *summary)
{
    g_autoptr(GArray) rows = region_rows(summary->tree, summary->max_rows);

    for (guint i = 0; i < rows->len; i++)
        json_add(list, NULL,
                 json_deferred(new_region_row, &g_array_index(rows, struct region_row, i),
                               sizeof(struct region_row)));
}

static void add_tables(json_object *root, const struct summary *summary)
{
    json_add_object(root, "host");
    if (summary->is_extended)
        json_add_array(root, "device");
    else
        json_add_object(json_add_object(root, "device"), "data");
    json_add_object(root, "traffic");
    for (guint i = 0; i < summary->tables->len; i++) {
        const struct table *table = summary->tables->pdata[i];

        if (table->key.kind == TABLE_COUNTER)
            add_counter(json_ensure(root, "counters"), table);
        else
            add_table(root, table, summary);
    }
}

static gboolean list_text(void *text, void *count, void *list)
{
    (void)count;
    json_add_text(list, NULL, text);
    return false;
}

static void add_completeness(json_object *to, const struct completeness *completeness)
{
    static const struct {
        enum gap gap;
        const char *count, *names;
    } keys[] = {
        {GAP_LOST_EVENTS, "lost_events", NULL},
        {GAP_OPEN_CALL, "open_calls", "open_functions"},
        {GAP_UNPAIRED_CALL, "unpaired_calls", NULL},
        {GAP_UNTIMED, "untimed", NULL},
        {GAP_SUSPECT, "suspect", NULL},
        {GAP_DROPPED_RECORDS, "dropped_records", NULL},
        {GAP_UNKNOWN_BYTES, "unsized_transfers", NULL},
        {GAP_DAMAGED_STREAM, "damaged_streams", NULL},
        {GAP_UNWRAPPED, NULL, "unwrapped"},
        {GAP_UNANNOTATED, NULL, "unannotated"},
        {GAP_MISSING_RANK, NULL, "missing_ranks"},
        {GAP_NOTE, NULL, "notes"},
    };

    json_add(to, "complete", json_object_new_boolean(completeness_is_complete(completeness)));
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (keys[i].count)
            json_add_number(to, keys[i].count, completeness->counts[keys[i].gap]);
        if (keys[i].names)
            g_tree_foreach(completeness->names[keys[i].gap], list_text,
                           json_add_array(to, keys[i].names));
    }
}

static void add_remarks(json_object *root, const struct results *results)
{
    const struct summary *summary = &results->summary;
    json_object *timing = json_add_object(root, "timing"), *list = json_add_array(root, "remarks");
    g_autoptr(GString) text = g_string_new(NULL);

    json_add_number(timing, "activity", summary->timing[IPROF_SOURCE_ACTIVITY]);
    json_add_number(timing, "runtime", summary->timing[IPROF_SOURCE_RUNTIME]);
    json_add_number(timing, "events", summary->timing[IPROF_SOURCE_EVENTS]);
    write_remarks(results, text);

    g_auto(GStrv) lines = g_strsplit(g_strchomp(text->str), "\n", -1);

    for (char **line = lines; *line; line++)
        json_add_text(list, NULL, *line);
    g_tree_foreach(results->completeness.names[GAP_SUMMED], list_text,
                   json_add_array(root, "summed"));
    if (results->completeness.counts[GAP_EARLIER])
        json_add_number(root, "earlier_events", results->completeness.counts[GAP_EARLIER]);
}

/* A kernel's entry has the roofline's main figures too. */
static void add_roofline_to_kernels(json_object *root)
{
    static const char *const keys[] = {"flops", "dram_bytes", "bound"};
    json_object *points = json_get(root, "roofline");

    for (size_t i = 0; i < json_length(points); i++) {
        json_object *point = json_object_array_get_idx(points, i);
        json_object *kernel = json_ensure(json_ensure(root, "kernels"), json_text(point, "name"));

        for (size_t k = 0; k < G_N_ELEMENTS(keys); k++)
            json_add(kernel, keys[k], json_object_get(json_get(point, keys[k])));
    }
}

json_object *document_new(const struct results *results)
{
    const struct summary *summary = &results->summary;
    json_object *root = json_object_new_object();

    json_add_number(root, "schema", 1);

    json_object *units = json_add_object(root, "units"), *scope = json_add_object(root, "scope");

    json_add_text(units, "time", "ns");
    json_add_text(units, "size", "bytes");
    json_add_number(scope, "hostnames", g_hash_table_size(summary->scope.hostnames));
    json_add_number(scope, "processes", summary->scope.processes);
    json_add_number(scope, "threads", summary->scope.threads);
    json_add_number(scope, "devices", summary->scope.devices);
    if (summary->scope.ranks)
        json_add_number(scope, "ranks", summary->scope.ranks);
    add_tables(root, summary);
    if (summary->tree->children)
        add_region_tree(json_add_array(root, "region_tree"), summary);
    add_remarks(root, results);
    add_completeness(json_add_object(root, "completeness"), &results->completeness);
    FOR_ITEMS (const struct report, report, results->reports)
        json_add(root, report->class->name, report->class->json(report->state));
    add_roofline_to_kernels(root);
    return root;
}

json_object *document_without_tables(const struct results *results)
{
    struct results bare = *results;

    bare.summary.tables = &(GPtrArray){0};
    bare.summary.tree = &(struct region_node){0};
    return document_new(&bare);
}
