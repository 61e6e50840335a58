#include "partial.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "plugins/base/errors.h"
#include "plugins/base/hash_keys.h"

/* After the magic number come 64-bit words in host byte order. A text is a length, that many bytes
 * and a NUL. */
#define MAGIC 0x3670666f72706900u

enum { MAX_BYTES = 256 << 20 };

static void put_words(GString *to, const void *words, size_t size)
{
    g_string_append_len(to, words, (gssize)size);
}

static void put_word(GString *to, uint64_t word)
{
    put_words(to, &word, sizeof(word));
}

static void put_text(GString *to, const char *text)
{
    put_word(to, strlen(text));
    put_words(to, text, strlen(text) + 1);
}

static void put_set(GString *to, GHashTable *texts)
{
    put_word(to, texts ? g_hash_table_size(texts) : 0);
    if (!texts)
        return;
    FOR_EACH (const char, text, texts)
        put_text(to, text);
}

static void put_scope(GString *to, const struct scope *scope)
{
    put_set(to, scope->hostnames);
    put_words(to, (uint64_t[]){scope->processes, scope->threads, scope->devices, scope->ranks},
              4 * sizeof(uint64_t));
}

static void put_figures(GString *to, const struct row *row)
{
    put_words(to, &row->statistic, sizeof(row->statistic));
    put_words(to, &row->spread, sizeof(row->spread));
    put_word(to, row->encloses);
}

static void put_tree(GString *to, const struct region_node *node)
{
    put_words(to, &node->figures, sizeof(node->figures));
    put_word(to, node->children ? g_hash_table_size(node->children) : 0);
    if (!node->children)
        return;
    FOR_EACH (const struct region_node, child, node->children) {
        put_text(to, child->name);
        put_tree(to, child);
    }
}

static gboolean put_gap(void *text, void *count, void *to)
{
    put_text(to, text);
    put_word(to, *(uint64_t *)count);
    return false;
}

static void put_reports(GString *to, const GPtrArray *reports)
{
    g_autoptr(json_object) all = json_object_new_object();

    FOR_ITEMS (const struct report, report, reports)
        if (report->class->partial)
            json_add(all, report->class->name, report->class->partial(report->state));
    put_text(to, json_object_to_json_string_ext(all, JSON_C_TO_STRING_PLAIN));
}

void partial_write(struct partial from, GString *to)
{
    const struct summary *summary = from.summary;

    put_word(to, MAGIC);
    put_scope(to, &summary->scope);
    put_words(to, summary->timing, sizeof(summary->timing));
    put_word(to, summary->tables->len);
    for (guint t = 0; t < summary->tables->len; t++) {
        const struct table *table = summary->tables->pdata[t];

        put_word(to, table->key.kind);
        put_word(to, table->key.level);
        put_text(to, table->key.counter ? table->key.counter : "");
        put_scope(to, &table->scope);
        put_set(to, table->backends);
        put_figures(to, &table->total);
        put_word(to, table->rows->len);
        for (guint i = 0; i < table->rows->len; i++) {
            put_text(to, ((struct row *)table->rows->pdata[i])->name);
            put_figures(to, table->rows->pdata[i]);
        }
    }
    for (int gap = 0; gap < GAP_KINDS; gap++) {
        put_word(to, from.completeness->counts[gap]);
        put_word(to, (uint64_t)g_tree_nnodes(from.completeness->names[gap]));
        g_tree_foreach(from.completeness->names[gap], put_gap, to);
    }
    for (int kind = 0; kind < FACT_LISTS; kind++)
        put_set(to, from.facts ? from.facts->values[kind] : NULL);
    put_tree(to, summary->tree);
    put_reports(to, from.reports);
}

/* Past damage or the end of the file, a reader gives zeros and empty texts. */
struct reader {
    const char *at, *end;
    bool is_damaged;
    const char *last_interned;
};

static void take(struct reader *r, void *to, size_t size)
{
    r->is_damaged |= size > (size_t)(r->end - r->at);
    if (r->is_damaged) {
        memset(to, 0, size);
        return;
    }
    memcpy(to, r->at, size);
    r->at += size;
}

static uint64_t take_word(struct reader *r)
{
    uint64_t word;

    take(r, &word, sizeof(word));
    return word;
}

static const char *take_text(struct reader *r)
{
    uint64_t length = take_word(r);
    const char *text = r->at;

    r->is_damaged |= length >= (size_t)(r->end - text) || text[length];
    if (r->is_damaged)
        return "";
    r->at += length + 1;
    return text;
}

#define FOR_LISTED(r) for (uint64_t left = take_word(r); left && !(r)->is_damaged; left--)

/* Each table repeats the hostnames, so the last interned name is cached. */
static void *take_hostname(struct reader *r)
{
    const char *text = take_text(r);

    if (g_strcmp0(text, r->last_interned))
        r->last_interned = g_intern_string(text);
    return (void *)r->last_interned;
}

static void take_scope(struct reader *r, struct scope *scope)
{
    FOR_LISTED (r)
        g_hash_table_add(scope->hostnames, take_hostname(r));
    scope->processes += take_word(r);
    scope->threads += take_word(r);
    scope->devices += take_word(r);
    scope->ranks += take_word(r);
}

static void take_figures(struct reader *r, struct row *row)
{
    struct statistic statistic;
    struct spread spread;

    take(r, &statistic, sizeof(statistic));
    take(r, &spread, sizeof(spread));
    statistic_merge(&row->statistic, &statistic);
    spread_merge(&row->spread, &spread);
    row->encloses |= take_word(r) != 0;
}

static void take_table(struct reader *r, struct summary *summary)
{
    struct table_key key = {0};

    key.kind = take_word(r);
    key.level = take_word(r);

    const char *counter = take_text(r);

    key.counter = key.kind == TABLE_COUNTER ? g_intern_string(counter) : NULL;
    if ((r->is_damaged |= key.kind >= TABLE_KINDS))
        return;

    struct table *table = summary_table(summary, key);

    take_scope(r, &table->scope);
    FOR_LISTED (r) {
        void *backend = (void *)g_intern_string(take_text(r));

        g_hash_table_add(table->backends, backend);
        g_hash_table_add(summary->backends, backend);
    }
    take_figures(r, &table->total);
    FOR_LISTED (r)
        take_figures(r, table_row(table, take_text(r)));
}

static void take_tree(struct reader *r, struct region_node *node, unsigned level)
{
    struct region_figures figures;

    r->is_damaged |= level > MAX_TREE_LEVELS;
    take(r, &figures, sizeof(figures));
    region_figures_add(&node->figures, &figures);
    FOR_LISTED (r)
        take_tree(r, region_child(node, take_text(r)), level + 1);
}

static void take_gaps(struct reader *r, struct completeness *completeness, enum gap gap)
{
    uint64_t unnamed = take_word(r);

    FOR_LISTED (r) {
        const char *name = take_text(r);
        uint64_t count = take_word(r);

        completeness_add(completeness, gap, name, count);
        unnamed -= count;
    }
    if (unnamed)
        completeness_add(completeness, gap, NULL, unnamed);
}

static char *read_whole(const char *path, size_t *size)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    char *bytes = fd >= 0 && !fstat(fd, &status) && status.st_size <= MAX_BYTES
                      ? g_malloc((size_t)status.st_size + 1)
                      : NULL;
    ssize_t done = bytes ? read(fd, bytes, (size_t)status.st_size) : 0;

    if (fd >= 0)
        close(fd);
    *size = (size_t)MAX(done, 0);
    return bytes ? bytes : g_strdup("");
}

static void take_facts(struct reader *r, struct facts *facts, int kind)
{
    FOR_LISTED (r) {
        const char *text = take_text(r);

        if (facts)
            g_hash_table_add(facts->values[kind], g_strdup(text));
    }
}

static void take_reports(struct reader *r, const GPtrArray *reports)
{
    g_autoptr(json_object) all = json_tokener_parse(take_text(r));

    r->is_damaged |= !all;
    if (!reports)
        return;
    FOR_ITEMS (const struct report, report, reports)
        if (report->class->merge)
            report->class->merge(report->state, json_get(all, report->class->name));
}

bool partial_merge(const char *path, struct partial into, GError **error)
{
    struct summary *summary = into.summary;
    size_t size;
    g_autofree char *bytes = read_whole(path, &size);
    struct reader r = {bytes, bytes + size};

    r.is_damaged = take_word(&r) != MAGIC;
    take_scope(&r, &summary->scope);
    for (int source = 0; source < IPROF_SOURCES; source++)
        summary->timing[source] += take_word(&r);
    FOR_LISTED (&r)
        take_table(&r, summary);
    for (int gap = 0; gap < GAP_KINDS; gap++)
        take_gaps(&r, into.completeness, gap);
    for (int kind = 0; kind < FACT_LISTS; kind++)
        take_facts(&r, into.facts, kind);
    take_tree(&r, summary->tree, 0);
    take_reports(&r, into.reports);
    return (!r.is_damaged && r.at == r.end) ||
           fail(error, "the node's summary in %s is damaged", path);
}
