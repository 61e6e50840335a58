#include "diff.h"

#include <inttypes.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analysis.h"
#include "message.h"
#include "plugins/view/grid.h"
#include "plugins/view/json.h"
#include "plugins/view/output.h"
#include "plugins/view/text.h"
#include "plugins/view/words.h"
#include "views.h"

enum { OLD, NEW, SIDES };
enum section { CALLS, KERNELS, TRAFFIC, MEMORY, SECTIONS };

static const struct {
    const char *key, *title;
    bool is_bytes;
} sections[SECTIONS] = {
    [CALLS] = {"host", "API calls"},
    [KERNELS] = {"device", "Device profiling"},
    [TRAFFIC] = {"traffic", "Explicit memory traffic", true},
    [MEMORY] = {"memory", "Peak memory", true},
};

struct change {
    struct change_key {
        const char *name; /* interned */
        uint64_t level;
    } key;
    bool is_present[SIDES], is_regression;
    uint64_t amount[SIDES], count[SIDES];
};

KEYED_TABLE(change)

static json_object *load(const struct options *options, char *path, bool shows_progress)
{
    bool is_file = g_file_test(path, G_FILE_TEST_IS_REGULAR);
    json_object *summary =
        is_file ? json_object_from_file(path) : analyse_to_json(options, path, shows_progress);

    if (!is_file && !summary)
        exit(EXIT_OWN_ERROR);
    if (json_number(summary, "schema") != 1 || !json_get(json_get(summary, "device"), "data"))
        die("%s is neither a trace nor a summary; give a trace's directory, or what iprof -j wrote "
            "without -e",
            path);
    return summary;
}

/* Two traces are read at once, the old one by a child. */
static void load_both(const struct options *options, json_object **old, json_object **new)
{
    char *const *paths = options->words;
    bool are_traces =
        g_file_test(paths[OLD], G_FILE_TEST_IS_DIR) && g_file_test(paths[NEW], G_FILE_TEST_IS_DIR);
    g_autofree char *file = are_traces ? new_memory_file() : NULL;
    pid_t pid = are_traces ? fork() : -1;
    int status;

    if (pid < 0) {
        *old = load(options, paths[OLD], true);
        *new = load(options, paths[NEW], true);
        return;
    }
    if (!pid) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        _exit(json_object_to_file(file, load(options, paths[OLD], false)) != 0);
    }
    *new = load(options, paths[NEW], true);
    if (waitpid(pid, &status, 0) == pid && WIFEXITED(status) &&
        WEXITSTATUS(status) == EXIT_OWN_ERROR)
        exit(EXIT_OWN_ERROR);
    if (!(*old = json_object_from_file(file)))
        die("reading %s ended early; iprof -r on it may say why", paths[OLD]);
}

static void add(GHashTable *changes, int side, const char *name, uint64_t level, uint64_t amount,
                uint64_t count)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    struct change *change = change_at(changes, (struct change_key){g_intern_string(valid), level});

    change->is_present[side] = true;
    change->amount[side] = amount;
    change->count[side] = count;
}

static void add_rows(GHashTable *changes, int side, json_object *table, uint64_t level)
{
    if (!json_object_is_type(json_get(table, "data"), json_type_object))
        return;
    json_object_object_foreach (json_get(table, "data"), name, row)
        if (strcmp(name, "Total") != 0)
            add(changes, side, name, level, json_number(row, "time"), json_number(row, "call"));
}

static void add_side(GHashTable *changes, enum section section, int side, json_object *summary)
{
    json_object *part = json_get(summary, sections[section].key),
                *spaces = json_get(part, "spaces");

    if (section == KERNELS) {
        add_rows(changes, side, part, 0);
    } else if (section != MEMORY && json_object_is_type(part, json_type_object)) {
        json_object_object_foreach (part, level, table)
            add_rows(changes, side, table, g_ascii_strtoull(level, NULL, 10));
    }
    for (size_t i = 0; section == MEMORY && i < json_length(spaces); i++) {
        json_object *space = json_object_array_get_idx(spaces, i);
        const char *device = json_text(space, "device");
        /* By the device's number, so that runs on different models compare. */
        g_autofree char *name = g_strdup_printf(
            "%s %s%s%.*s", json_text(space, "backend"), json_text(space, "space"),
            device ? " " : "", device ? (int)strcspn(device, ":") : 0, device ? device : "");

        add(changes, side, name, 0, json_number(space, "peak"), json_number(space, "allocations"));
    }
}

static uint64_t size_of(const struct change *change)
{
    return MAX(change->amount[OLD], change->amount[NEW]) -
           MIN(change->amount[OLD], change->amount[NEW]);
}

static int compare_changes(const void *left, const void *right)
{
    const struct change *a = left, *b = right;
    int order = size_of(a) != size_of(b) ? COMPARE(size_of(b), size_of(a))
                                         : strcmp(a->key.name, b->key.name);

    return order ? order : COMPARE(a->key.level, b->key.level);
}

static bool is_regression(const struct change *change, enum section section,
                          const struct options *options)
{
    return options->fail_above >= 0 && change->amount[NEW] > change->amount[OLD] &&
           size_of(change) >=
               (uint64_t)(sections[section].is_bytes ? options->floor_bytes : options->floor_ns) &&
           100 * (double)size_of(change) > options->fail_above * (double)change->amount[OLD];
}

static const char *status_of(const struct change *change)
{
    return !change->is_present[OLD]   ? "appeared"
           : !change->is_present[NEW] ? "vanished"
                                      : "changed";
}

static void add_json(json_object *list, const struct change *change)
{
    json_object *to = json_add_object(list, NULL);

    json_add_text(to, "name", change->key.name);
    if (change->key.level)
        json_add_number(to, "level", change->key.level);
    json_add_text(to, "status", status_of(change));
    json_add_number(to, "old", change->amount[OLD]);
    json_add_number(to, "new", change->amount[NEW]);
    json_add_signed(to, "change", (int64_t)(change->amount[NEW] - change->amount[OLD]));
    json_add_number(to, "old_count", change->count[OLD]);
    json_add_number(to, "new_count", change->count[NEW]);
    json_add(to, "regression", json_object_new_boolean(change->is_regression));
}

static void add_cells(struct grid *grid, const struct change *change, enum section section,
                      const struct options *options)
{
    char *(*format)(double) = sections[section].is_bytes ? format_bytes : format_duration;
    const char *sign = change->amount[NEW] < change->amount[OLD] ? "-" : "+";
    g_autofree char *size = format((double)size_of(change));
    g_autofree char *part = format_percent((double)size_of(change), (double)change->amount[OLD]);

    grid_add_name(grid, change->key.name, options->max_name_size);
    for (int side = OLD; side < SIDES; side++)
        grid_add(grid,
                 change->is_present[side] ? format((double)change->amount[side]) : g_strdup("-"));
    grid_add(grid, g_strconcat(sign, size, NULL));
    grid_add(grid, change->amount[OLD] && change->is_present[NEW] ? g_strconcat(sign, part, NULL)
                                                                  : g_strdup(status_of(change)));
    for (int side = OLD; side < SIDES; side++)
        grid_add_count(grid, change->count[side]);
    if (options->fail_above >= 0)
        grid_add(grid, g_strdup(change->is_regression ? "yes" : "no"));
}

/* Writes the section both ways, and returns its regressions. */
static unsigned compare(json_object *const *summaries, enum section section,
                        const struct options *options, json_object *root, GString *text)
{
    g_autoptr(GHashTable) changes = change_table(g_free);
    json_object *list = json_add_array(root, sections[section].key);
    struct grid grid = grid_new("Name", "Old", "New", "Change", "Change(%)",
                                section == MEMORY ? "Old allocations" : "Old calls",
                                section == MEMORY ? "New allocations" : "New calls",
                                options->fail_above >= 0 ? "Regression" : NULL, NULL);
    g_autoptr(GString) table = g_string_new(NULL);
    unsigned regressions = 0;

    /* A summary without --memory does not say that there was none. */
    for (int side = OLD; side < SIDES && json_get(summaries[OLD], sections[section].key) &&
                         json_get(summaries[NEW], sections[section].key);
         side++)
        add_side(changes, section, side, summaries[side]);

    g_autoptr(GPtrArray) sorted = sorted_values(changes, compare_changes);

    for (guint i = 0; i < sorted->len; i++) {
        struct change *change = sorted->pdata[i];

        if (!size_of(change) && change->count[OLD] == change->count[NEW])
            continue;
        regressions += change->is_regression = is_regression(change, section, options);
        add_json(list, change);
        add_cells(&grid, change, section, options);
    }
    grid_write(&grid, table);
    if (json_length(list))
        g_string_append_printf(new_paragraph(text), "%s\n\n%s", sections[section].title,
                               table->str);
    return regressions;
}

int diff(const struct options *options)
{
    g_autoptr(json_object) old = NULL, new = NULL;

    load_both(options, &old, &new);

    g_autoptr(json_object) root = json_object_new_object();
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    json_object *const summaries[] = {old, new};
    unsigned regressions = 0;
    struct output output;

    json_add_number(root, "schema", 1);
    json_add(root, "units", json_object_get(json_get(new, "units")));
    for (int section = 0; section < SECTIONS; section++)
        regressions += compare(summaries, section, options, root, text);
    json_add_number(root, "regressions", regressions);
    if (!text->len)
        g_string_append(text, "Nothing changed.\n");
    for (int side = OLD; side < SIDES; side++) {
        json_object *completeness = json_get(summaries[side], "completeness");

        json_add(json_ensure(root, "completeness"), side == OLD ? "old" : "new",
                 json_object_get(completeness));
        if (!json_object_get_boolean(json_get(completeness, "complete")))
            g_string_append_printf(new_paragraph(text),
                                   "The %s trace is partial, so some changes may not be real; "
                                   "iprof -r --memory says how.\n",
                                   side == OLD ? "old" : "new");
    }
    if (output_open(&output, options->analysis_output, &error)) {
        g_string_append_printf(output.text, options->json ? "%s\n" : "%s",
                               options->json ? json_pretty(root) : text->str);
        output_commit(&output, &error);
    }
    output_clear(&output);
    if (error)
        die("%s", error->message);
    if (regressions)
        say("%u %s by more than %g%%", regressions, regressions == 1 ? "row grew" : "rows grew",
            options->fail_above);
    return regressions > 0;
}
