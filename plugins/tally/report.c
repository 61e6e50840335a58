#include "report.h"

#include <json.h>

#include "plugins/view/text.h"

static json_object *add(json_object *to, const char *key, json_object *value)
{
    json_object_object_add(to, key, value);
    return value;
}

static void add_number(json_object *to, const char *key, uint64_t number)
{
    add(to, key, json_object_new_uint64(number));
}

static json_object *new_text(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);

    return json_object_new_string(valid);
}

static void add_row(json_object *data, const char *name, const struct statistic *s,
                    enum record_kind kind)
{
    json_object *row = add(data, name, json_object_new_object());

    if (kind == RECORD_TRANSFER)
        add_number(row, "bytes", s->sum);
    add_number(row, "time", s->sum);
    add_number(row, "call", s->count);
    add_number(row, "min", s->min);
    add_number(row, "max", s->max);
    if (kind == RECORD_CALL)
        add_number(row, "error", s->failed);
}

static json_object *new_table(const struct table *table)
{
    json_object *object = json_object_new_object();

    if (table->thread) {
        add(object, "Hostname", new_text(table->thread->process->hostname));
        add(object, "Process", json_object_new_int64(table->thread->process->pid));
        add(object, "Thread", json_object_new_int64(table->thread->tid));
        if (table->kind == RECORD_COMMAND)
            add_number(object, "Device pointer", table->device);
    }

    json_object *data = add(object, "data", json_object_new_object());

    for (guint i = 0; i < table->rows->len; i++) {
        const struct row *row = table->rows->pdata[i];

        add_row(data, row->name, &row->statistic, table->kind);
    }
    add_row(data, "Total", &table->total, table->kind);
    return object;
}

static void add_tables(json_object *root, const struct summary *summary)
{
    json_object *host = add(root, "host", json_object_new_object());
    json_object *device = add(
        root, "device", summary->is_extended ? json_object_new_array() : json_object_new_object());
    json_object *traffic = add(root, "traffic", json_object_new_object());

    if (!summary->is_extended)
        add(device, "data", json_object_new_object());
    for (guint i = 0; i < summary->tables->len; i++) {
        const struct table *table = summary->tables->pdata[i];
        json_object *parent = table->kind == RECORD_COMMAND ? root
                              : table->kind == RECORD_CALL  ? host
                                                            : traffic;
        g_autofree char *key =
            parent == root ? g_strdup("device") : g_strdup_printf("%d", table->level);
        json_object *list = json_object_object_get(parent, key);

        if (summary->is_extended)
            json_object_array_add(list ? list : add(parent, key, json_object_new_array()),
                                  new_table(table));
        else
            add(parent, key, new_table(table));
    }
}

static gboolean list_text(void *text, void *count, void *list)
{
    (void)count;
    json_object_array_add(list, new_text(text));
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
        {GAP_UNKNOWN_BYTES, "unsized_transfers", NULL},
        {GAP_DAMAGED_STREAM, "damaged_streams", NULL},
        {GAP_UNWRAPPED, NULL, "unwrapped"},
        {GAP_NOTE, NULL, "notes"},
    };

    add(to, "complete", json_object_new_boolean(completeness_is_whole(completeness)));
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (keys[i].count)
            add_number(to, keys[i].count, completeness->counts[keys[i].gap]);
        if (keys[i].names)
            g_tree_foreach(completeness->names[keys[i].gap], list_text,
                           add(to, keys[i].names, json_object_new_array()));
    }
}

static void add_facts(json_object *to, const struct facts *facts)
{
    for (int kind = 0; kind < FACT_LISTS; kind++) {
        g_autoptr(GList) values = facts_sorted(facts, kind);
        json_object *list = add(to, fact_labels[kind].key, json_object_new_array());

        for (const GList *item = values; item; item = item->next)
            json_object_array_add(list, new_text(item->data));
    }
}

void write_json(const struct summary *summary, const struct facts *facts, struct view *view)
{
    json_object *root = json_object_new_object();

    add_number(root, "schema", 1);

    json_object *units = add(root, "units", json_object_new_object());
    json_object *scope = add(root, "scope", json_object_new_object());

    add(units, "time", new_text("ns"));
    add(units, "size", new_text("bytes"));
    add_number(scope, "hostnames", g_hash_table_size(summary->scope.hostnames));
    add_number(scope, "processes", g_hash_table_size(summary->scope.processes));
    add_number(scope, "threads", g_hash_table_size(summary->scope.threads));
    add_number(scope, "devices", g_hash_table_size(summary->scope.devices));
    add_tables(root, summary);
    add_completeness(add(root, "completeness", json_object_new_object()), &view->completeness);
    if (facts)
        add_facts(add(root, "metadata", json_object_new_object()), facts);
    g_string_append(view->output.text, json_object_to_json_string_ext(
                                           root, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED |
                                                     JSON_C_TO_STRING_NOSLASHESCAPE));
    g_string_append_c(view->output.text, '\n');
    json_object_put(root);
}
