#include "analysis.h"

#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "iprof/base/message.h"
#include "iprof/trace/rank_log.h"
#include "iprof/trace/run_file.h"
#include "plugins/read/files/copies.h"
#include "plugins/symbols/sites.h"
#include "readers.h"
#include "timeline_size.h"
#include "tracepoints/marks.h"

#define NO_CALLS                                                                                 \
    ":iprof: no traced call was found. Unless the trace is called partial, the program may use " \
    "no GPU runtime that was selected (see iprof --check), have one linked in statically or "    \
    "under another name, or work in a sandbox or with a cleared environment"
#define NO_CALLS_IN_PART                                                                           \
    ":iprof: no traced call was made in the part of the run that was asked for. Check the span's " \
    "times or the range's name, and that the program resumes"

static const struct {
    const char *option, *sink, *title;
} exports[EXPORTS] = {
    [EXPORT_TIMELINE] = {"timeline", "timeline", "the timeline, for ui.perfetto.dev,"},
    [EXPORT_HTML] = {"html", "page", "the page"},
    [EXPORT_CSV] = {"csv", "csv", "the CSV export"},
    [EXPORT_SQLITE] = {"sqlite", "sqlite", "the database"},
    [EXPORT_FLAME] = {"flame", "flame", "the flame graph"},
};

/* The traces to analyse, and what their run files and rank logs add to the CTF files. */
struct inputs {
    struct found found;
    GPtrArray *notes, *remarks, *missing_ranks, *recorded, *symbols, *lifetimes, *marks;
    bool lacks_symbols, has_memory; /* true of some run */
};

static bool looks_like_program(const char *path)
{
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
    char start[SELFMAG + 1] = "";
    bool has_start = file && fread(start, 1, SELFMAG, file);

    if (file)
        fclose(file);
    return has_start && (!strcmp(start, ELFMAG) || g_str_has_prefix(start, "#!"));
}

static void check_file(const char *path, const char *option)
{
    g_autofree char *directory = g_path_get_dirname(path);
    bool is_special =
        g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR);

    /* Catches `iprof --html ./wrapper ./a.out`, where the user forgot the output file. */
    if (looks_like_program(path))
        die("--%s would replace the program %s; give it a file's name first", option, path);
    errno = EISDIR;
    if (g_file_test(path, G_FILE_TEST_IS_DIR) ||
        (g_file_test(path, G_FILE_TEST_EXISTS) && access(path, W_OK)) ||
        (!is_special && access(directory, W_OK)) ||
        (!g_file_test(directory, G_FILE_TEST_IS_DIR) && (errno = ENOTDIR)))
        die("cannot write %s: %s; give --%s a writable file", path, strerror(errno), option);
}

static void check_directory(const char *path, const char *option)
{
    g_autofree char *existing = g_canonicalize_filename(path, NULL);

    while (!g_file_test(existing, G_FILE_TEST_EXISTS) && strlen(existing) > 1)
        strrchr(existing, '/')[strrchr(existing, '/') == existing] = '\0';
    errno = ENOTDIR;
    if (!g_file_test(existing, G_FILE_TEST_IS_DIR) || access(existing, W_OK))
        die("cannot write in %s: %s; give --%s a writable directory", path, strerror(errno),
            option);
}

void analysis_check_outputs(const struct options *options)
{
    if (options->analysis_output && options->analysis)
        check_file(options->analysis_output, "analysis-output");
    for (size_t i = 0; i < EXPORTS; i++)
        if (options->exports[i])
            (i == EXPORT_CSV ? check_directory : check_file)(options->exports[i],
                                                             exports[i].option);
    if (options->scratch)
        check_directory(options->scratch, "scratch");
}

static void inputs_clear(struct inputs *inputs)
{
    GPtrArray *lists[] = {inputs->notes,    inputs->remarks, inputs->missing_ranks,
                          inputs->recorded, inputs->symbols, inputs->lifetimes,
                          inputs->marks};

    found_clear(&inputs->found);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_ptr_array_unref(lists[i]);
}

typedef struct inputs inputs_t;

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(inputs_t, inputs_clear)

static void describe_run(struct inputs *inputs, const char *directory)
{
    g_autofree char *symbols = g_build_filename(directory, SYMBOLS_FILE, NULL);
    g_autofree char *marks = g_build_filename(directory, IPROF_MARKS_FILE, NULL);
    g_autoptr(json_object) run = run_file_read(directory);
    json_object *memory = json_get(run, "memory");
    bool has_symbols = g_file_test(symbols, G_FILE_TEST_EXISTS);

    if (run_read(directory, inputs->notes, inputs->recorded, inputs->lifetimes) == RUN_OF_JOB)
        rank_logs_describe(directory, inputs->notes, inputs->missing_ranks);
    else
        inputs->lacks_symbols |= !has_symbols;
    /* Earlier releases saved symbols only with --memory. */
    inputs->has_memory |= memory ? json_object_get_boolean(memory) : has_symbols;
    if (has_symbols)
        g_ptr_array_add(inputs->symbols, g_steal_pointer(&symbols));
    if (g_file_test(marks, G_FILE_TEST_EXISTS))
        g_ptr_array_add(inputs->marks, g_steal_pointer(&marks));
}

static void drop_repeats(struct inputs *inputs)
{
    const GPtrArray *repeated = inputs->found.repeated;

    found_drop_copies(&inputs->found);
    if (!repeated->len)
        return;

    g_autofree char *more = g_strdup_printf(" (%u paths do)", repeated->len);

    g_ptr_array_add(inputs->remarks,
                    g_strdup_printf("%s repeats another directory, by a copy or a link%s; each "
                                    "process is counted once",
                                    (char *)repeated->pdata[0], repeated->len > 1 ? more : ""));
    say("%s", (char *)inputs->remarks->pdata[0]);
}

/* The caller must clear `inputs`, even after a failure. */
static bool inputs_find(struct inputs *inputs, char *const *paths)
{
    GPtrArray **lists[] = {&inputs->notes,    &inputs->remarks, &inputs->missing_ranks,
                           &inputs->recorded, &inputs->symbols, &inputs->lifetimes,
                           &inputs->marks};
    struct found *found = &inputs->found;

    found_init(found);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        *lists[i] = g_ptr_array_new_with_free_func(g_free);
    for (; *paths; paths++) {
        if (access(*paths, R_OK)) {
            say("cannot read %s: %s; give -r a trace's directory", *paths, strerror(errno));
            return false;
        }
        if (!find_traces(found, *paths)) {
            say("there is no trace in %s; give -r the directory that iprof printed", *paths);
            return false;
        }
    }
    drop_repeats(inputs);
    for (guint i = 0; i < found->runs->len; i++)
        describe_run(inputs, found->runs->pdata[i]);
    for (guint i = 0; i < found->unusable->len; i++) {
        g_autofree char *name = g_path_get_basename(found->unusable->pdata[i]);

        g_ptr_array_add(
            inputs->notes,
            g_strdup_printf("%s is unreadable or has lost its metadata, and was skipped", name));
    }
    debug("analysing %u CTF traces", found->traces->len);
    return true;
}

static bt_value *parameters_for(const struct inputs *inputs, const struct options *options,
                                bool shows_progress)
{
    bt_value *pass = pass_parameters(options);

    set_strings(pass, "notes", inputs->notes);
    set_strings(pass, "remarks", inputs->remarks);
    set_strings(pass, "missing-ranks", inputs->missing_ranks);
    set_strings(pass, "symbols", inputs->symbols);
    set_strings(pass, "earlier", inputs->found.earlier);
    set_strings(pass, "breadcrumbs", inputs->marks);
    set_strings(pass, "lifetimes", inputs->lifetimes);
    /* A run may end before it saves its symbols, and it saves the source only of its own --code. */
    set_flag(pass, "local-files",
             !inputs->symbols->len || inputs->lacks_symbols || (options->replay && options->code));
    set_flag(pass, "progress", shows_progress);
    return pass;
}

static void explain_emptiness(bt_value *parameters, const struct inputs *inputs,
                              const struct options *options)
{
    g_autoptr(GPtrArray) if_empty = g_ptr_array_new_with_free_func(g_free);
    bool is_part = options->settings[IPROF_PAUSED] || options->capture_range || options->begin_ns ||
                   options->end_ns != INT64_MAX;

    g_ptr_array_add(if_empty, g_strdup(is_part ? NO_CALLS_IN_PART : NO_CALLS));
    for (size_t i = 0; i < BACKEND_COUNT; i++)
        if (*backends[i].needs_shared &&
            (options->backend_list ? options->wants_backend[i] : !backends[i].is_default) &&
            g_ptr_array_find_with_equal_func(inputs->recorded, backends[i].name, g_str_equal, NULL))
            g_ptr_array_add(if_empty, g_strdup_printf("%s:iprof: there is no table for %s: %s",
                                                      backends[i].name, backends[i].name,
                                                      backends[i].needs_shared));
    set_strings(parameters, "if-empty", if_empty);
}

static bool has_exports(const struct options *options)
{
    for (size_t i = 0; i < EXPORTS; i++)
        if (options->exports[i])
            return true;
    return false;
}

static void add_export(bt_value *pass, const struct inputs *inputs, const struct options *options,
                       enum export export)
{
    bt_value *view = add_view(pass, options, exports[export].sink, options->exports[export]);
    g_autofree char *done =
        message_text("%s is in %s", exports[export].title, options->exports[export]);

    set_text(view, "if-done", done);
    if (export == EXPORT_HTML && inputs->has_memory)
        set_flag(view, "memory", true);
}

/* Writes the summary or the printed calls, and every export, in one pass. */
static bool show(const struct inputs *inputs, const struct options *options,
                 const GPtrArray *partials)
{
    /* No progress line among printed calls, or when all output is piped to another program. */
    bool shows_progress = options->analysis_output ||
                          (!options->trace && (has_exports(options) || isatty(STDOUT_FILENO)));
    g_autoptr(bt_value) pass = parameters_for(inputs, options, shows_progress);

    explain_emptiness(
        add_view(pass, options, options->trace ? "print" : "tally", options->analysis_output),
        inputs, options);
    if (partials)
        set_strings(pass, "partials", partials);
    for (size_t i = 0; i < EXPORTS; i++)
        if (options->exports[i])
            add_export(pass, inputs, options, i);
    return read_traces(options, inputs->found.traces, pass);
}

bool analyse(const struct options *options, char *const *paths)
{
    g_auto(inputs_t) inputs = {0};

    if (!inputs_find(&inputs, paths))
        return false;
    warn_of_large_timeline(options, paths, &inputs.found);
    return show(&inputs, options, NULL);
}

json_object *analyse_to_json(const struct options *options, char *path, bool shows_progress)
{
    g_auto(inputs_t) inputs = {0};

    if (!inputs_find(&inputs, (char *[]){path, NULL}))
        return NULL;

    g_autoptr(bt_value) pass =
        parameters_for(&inputs, options, shows_progress && isatty(STDOUT_FILENO));
    bt_value *view = add_view(pass, options, "tally", NULL);

    set_flag(view, "json", true);
    set_flag(view, "memory", true);
    return read_to_json(options, inputs.found.traces, pass, view);
}

bool analysis_can_merge(const struct options *options)
{
    return options->analysis && !options->trace && !options->extended && !options->by_layer &&
           !options->settings[IPROF_MEMORY] && !options->settings[IPROF_ADVICE] &&
           !options->begin_ns && options->end_ns == INT64_MAX;
}

bool analysis_reduce(const struct options *options, char *const *paths, const char *output)
{
    g_auto(inputs_t) inputs = {0};

    if (!inputs_find(&inputs, paths))
        return false;

    g_autoptr(bt_value) pass = parameters_for(&inputs, options, false);

    set_flag(add_view(pass, options, "tally", output), "partial", true);
    return read_traces(options, inputs.found.traces, pass);
}

bool analysis_merge(const struct options *options, char *job_directory, const GPtrArray *partials,
                    char *const *rest)
{
    char *const all[] = {job_directory, NULL};

    /* An export reads every node's trace anyway. */
    if (has_exports(options))
        return analyse(options, all);
    debug("merging %u partial summaries", partials->len);

    g_auto(inputs_t) unreduced = {0};

    if (!inputs_find(&unreduced, rest))
        return false;
    describe_run(&unreduced, job_directory);
    return show(&unreduced, options, partials) || analyse(options, all);
}
