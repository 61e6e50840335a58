#include "analysis.h"

#include <errno.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "graph.h"
#include "message.h"
#include "plugins/read/find.h"
#include "run_file.h"
#include "session/descriptors.h"
#include "watchdog.h"

#define NO_CALLS                                                                                  \
    ":iprof: no traced call was made. The program may use no GPU runtime that was selected (see " \
    "iprof --check), have one linked in statically, or start its work with a cleared environment"

void analysis_check_output(const struct options *options)
{
    const char *path = options->analysis_output;

    if (!path || !options->analysis)
        return;

    g_autofree char *directory = g_path_get_dirname(path);

    errno = EISDIR;
    if (g_file_test(path, G_FILE_TEST_IS_DIR) ||
        access(g_file_test(path, G_FILE_TEST_EXISTS) ? path : directory, W_OK))
        die("cannot write %s: %s; give --analysis-output a writable file", path, strerror(errno));
}

static bool find_all(struct found *found, char *const *paths)
{
    for (; *paths; paths++) {
        if (access(*paths, R_OK)) {
            say("cannot read %s: %s; give -r a trace's directory, after any other option", *paths,
                strerror(errno));
            return false;
        }
        if (!find_traces(found, *paths)) {
            say("there is no trace in %s; give -r the directory that iprof printed", *paths);
            return false;
        }
    }
    return true;
}

/* Tells the sink what the CTF files cannot. */
static void describe_runs(bt_value *parameters, const struct found *found,
                          const struct options *options)
{
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) recorded = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) if_empty = g_ptr_array_new_with_free_func(g_free);

    for (guint i = 0; i < found->runs->len; i++)
        run_read(found->runs->pdata[i], notes, recorded);
    for (guint i = 0; i < found->unusable->len; i++) {
        g_autofree char *name = g_path_get_basename(found->unusable->pdata[i]);

        g_ptr_array_add(
            notes,
            g_strdup_printf("%s is unreadable or has lost its metadata, and was skipped", name));
    }
    g_ptr_array_add(if_empty, g_strdup(NO_CALLS));
    for (size_t i = 0; i < BACKEND_COUNT; i++)
        if (*backends[i].needs_shared && (!options->backend_list || options->wants_backend[i]) &&
            g_ptr_array_find_with_equal_func(recorded, backends[i].name, g_str_equal, NULL))
            g_ptr_array_add(if_empty, g_strdup_printf("%s:iprof: there is no table for %s: %s",
                                                      backends[i].name, backends[i].name,
                                                      backends[i].needs_shared));
    add_strings(parameters, "notes", notes);
    add_strings(parameters, "if-empty", if_empty);
}

static bt_value *view_parameters(const struct options *options)
{
    bt_value *parameters = bt_value_map_create();

    must(bt_value_map_insert_bool_entry(parameters, "mangle", options->mangle));
    if (options->analysis_output)
        must(bt_value_map_insert_string_entry(parameters, "output", options->analysis_output));
    if (options->backend_list)
        must(bt_value_map_insert_string_entry(parameters, "backends", options->backend_list));
    if (!options->trace) {
        must(bt_value_map_insert_bool_entry(parameters, "extended", options->extended));
        must(bt_value_map_insert_bool_entry(parameters, "json", options->json));
        must(bt_value_map_insert_bool_entry(parameters, "metadata", options->metadata));
        must(bt_value_map_insert_bool_entry(parameters, "kernel-verbose", options->kernel_verbose));
        must(bt_value_map_insert_signed_integer_entry(parameters, "max-name-size",
                                                      options->max_name_size));
    }
    return parameters;
}

/* In a process of its own, because babeltrace2 aborts or loops on some damaged metadata. */
static enum graph_result run_stock(const GPtrArray *traces, const struct view_request *view,
                                   bool is_last_resort)
{
    pid_t pid = fork();
    int status = 0;

    if (!pid) {
        g_autofree char *cause = NULL;

        raise_descriptor_limit();
        if (!is_last_resort)
            watchdog_start();
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});

        enum graph_result result = graph_run(READER_STOCK, traces, view, &cause);

        if (result == GRAPH_FAILED)
            say("%s", cause);
        else if (result == GRAPH_UNREADABLE)
            (is_last_resort ? say : debug)("babeltrace2 says: %s", cause);
        _exit(result);
    }
    if (pid < 0 || waitpid(pid, &status, 0) < 0 || !WIFEXITED(status))
        return GRAPH_UNREADABLE;
    return WEXITSTATUS(status);
}

static bool show(const struct options *options, const GPtrArray *traces,
                 const struct view_request *view)
{
    g_autofree char *cause = NULL;
    enum graph_result result =
        options->stock_reader ? GRAPH_UNREADABLE : graph_run(READER_DIRECT, traces, view, &cause);

    if (result == GRAPH_UNREADABLE) {
        debug("using babeltrace2's reader%s%s", cause ? ": " : "", cause ? cause : "");
        g_clear_pointer(&cause, g_free);
        result = run_stock(traces, view, options->stock_reader);
    }
    if (result == GRAPH_UNREADABLE && options->stock_reader)
        cause = g_strdup(
            "babeltrace2 cannot read this trace; without --reader=stock, iprof reads what it can");
    else if (result == GRAPH_UNREADABLE)
        result = graph_run(READER_SALVAGE, traces, view, &cause);
    if (cause)
        say("%s", cause);
    return result == GRAPH_DONE;
}

bool analyse(const struct options *options, char *const *paths)
{
    struct found found;

    found_init(&found);

    bool is_done = find_all(&found, paths);

    if (is_done) {
        bt_value *parameters = view_parameters(options);

        describe_runs(parameters, &found, options);
        debug("analysing %u CTF traces", found.traces->len);
        is_done = show(
            options, found.traces,
            &(struct view_request){options->trace ? "print" : "tally", parameters, options->trace});
        bt_value_put_ref(parameters);
    }
    found_clear(&found);
    return is_done;
}
