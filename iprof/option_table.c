#include "option_table.h"

#include <string.h>

#include "message.h"

#define AT(name) offsetof(struct options, name)
#define SETTING(name) AT(settings[IPROF_##name]), .records = true
#define HEADING(text) \
    {                 \
        .help = text  \
    }

static const char *const mode_names[] = {"minimal", "default", "full", "summary", NULL};

bool is_mode_name(const char *word)
{
    return word && g_strv_contains(mode_names, word);
}

static unsigned parse_choice(const char *name, const char *value, const char *const *choices)
{
    for (unsigned i = 0; choices[i]; i++)
        if (!strcmp(value, choices[i]))
            return i;
    die("--%s cannot be '%s'; use one of %s", name, value, g_strjoinv(", ", (char **)choices));
}

static int64_t parse_number(const char *name, const char *value, int64_t least)
{
    gint64 number;

    if (!g_ascii_string_to_signed(value, 10, least, G_MAXINT64, &number, NULL))
        die("--%s cannot be '%s'; give a whole number, at least %d", name, value, (int)least);
    return number;
}

static void parse_mode(struct options *options, const char *name, const char *value)
{
    options->mode = parse_choice(name, value, mode_names);
}

static void parse_reader(struct options *options, const char *name, const char *value)
{
    options->stock_reader =
        parse_choice(name, value, (const char *const[]){"direct", "stock", NULL});
}

static void parse_max_name_size(struct options *options, const char *name, const char *value)
{
    options->max_name_size = parse_number(name, value, -1);
}

static void parse_iteration(struct options *options, const char *name, const char *value)
{
    if (!g_str_has_suffix(name, "-end"))
        options->first_iteration = parse_number(name, value, 0);
    if (!g_str_has_suffix(name, "-start"))
        options->last_iteration = parse_number(name, value, 0);
}

static void parse_dump_limit(struct options *options, const char *name, const char *value)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB"};
    char *unit;
    double size = g_ascii_strtod(value, &unit);

    for (size_t i = 0; i < G_N_ELEMENTS(units) && g_ascii_isdigit(*value) && size < 9e18; i++) {
        if (!*unit || !g_ascii_strcasecmp(unit, units[i]) ||
            (!unit[1] && !g_ascii_strncasecmp(unit, units[i], 1))) {
            options->dump_limit_bytes = (int64_t)size;
            return;
        }
        size *= 1000;
    }
    die("--%s cannot be '%s'; give a size such as 500MB or 20GB", name, value);
}

static void parse_backends(struct options *options, const char *name, const char *value)
{
    const char *names[BACKEND_COUNT + 1] = {0};
    g_auto(GStrv) items = g_strsplit(*value ? value : ",", ",", -1);

    for (size_t i = 0; i < BACKEND_COUNT; i++) {
        names[i] = backends[i].name;
        options->wants_backend[i] = false;
    }
    for (char **item = items; *item; item++) {
        char *colon = strchr(*item, ':');

        if (colon && !g_ascii_string_to_unsigned(colon + 1, 10, 1, UINT8_MAX, NULL, NULL))
            die("'%s' in --%s has no level after its colon; give one from 1 to 255", *item, name);
        if (colon)
            *colon = '\0';
        options->wants_backend[parse_choice(name, *item, names)] = true;
    }
    options->backend_list = value;
}

/* clang-format off */
const struct option_row option_rows[] = {
    HEADING("What to record"),
    {'b', "backends", "LIST", "trace and show only these; NAME:LEVEL moves one to another table", .parse = parse_backends},
    {0, "backend", "LIST", NULL, .parse = parse_backends},
    {0, "tracing-mode", "MODE", "minimal, default, full or summary; -m MODE works too", .parse = parse_mode, .records = true},
    {'f', "full", NULL, "trace every call, kernel-argument setters and polls too", AT(full), .is_negatable = true, .records = true},
    {0, "profile", NULL, "time the device's work (on by default)", AT(profile), .is_negatable = true, .records = true},
    {0, "lossy", NULL, "drop events rather than hold the program when the disk is slow", AT(settings[IPROF_LOSSY]), .records = true},
    {0, "trace-output", "DIR", "write the trace here, not under $IPROF_TRACES or ~/lttng-traces", AT(trace_output), .records = true},

    HEADING("More to record"),
    {'a', "asm", NULL, "save the kernels' low-level code under the current directory", SETTING(ASM)},
    {0, "arguments", NULL, "kernels' arguments", SETTING(ARGUMENTS)},
    {0, "source", NULL, "save programs' sources and IL", SETTING(SOURCE)},
    {0, "build", NULL, "save build options, logs and binaries", SETTING(BUILD)},
    {0, "dump", NULL, "save each kernel's buffers before and after it runs", SETTING(DUMP)},
    {0, "iteration", "N", "dump only this launch, counted from 0", .parse = parse_iteration, .records = true},
    {0, "iteration-start", "N", "dump from this launch on", .parse = parse_iteration, .records = true},
    {0, "iteration-end", "N", "dump up to and including this launch", .parse = parse_iteration, .records = true},
    {0, "dump-limit", "SIZE", "save at most this much to files (default 1GB)", .parse = parse_dump_limit, .records = true},
    {0, "properties", NULL, "the properties of platforms, drivers and devices", SETTING(PROPERTIES)},
    {0, "devices", NULL, NULL, SETTING(PROPERTIES)},
    {0, "host-profile", NULL, "each call's CPU time and context switches", SETTING(HOST_PROFILE)},
    {0, "exports", NULL, "calls through a driver's undocumented export tables", SETTING(EXPORTS)},

    HEADING("What to show"),
    {0, "visualize", NULL, "print events as they happen", AT(visualize), .records = true},
    {'r', "replay", NULL, "analyse saved traces; with none, the latest", AT(replay)},
    {0, "analysis", NULL, "analyse the trace after the run (on by default)", AT(analysis), .is_negatable = true},
    {'t', "trace", NULL, "print the calls instead of the summary", AT(trace)},
    {'e', "extended", NULL, "one table for each host, process, thread and device", AT(extended)},
    {'j', "json", NULL, "the summary as JSON", AT(json)},
    {'k', "kernel-verbose", NULL, "split kernel rows by global and local size", AT(kernel_verbose)},
    {'m', "mangle", NULL, "leave kernel names mangled", AT(mangle)},
    {0, "max-name-size", "N", "cut names in tables (default 80; -1: never)", .parse = parse_max_name_size},
    {0, "metadata", NULL, "also print the command, host, versions and devices", AT(metadata)},
    {0, "analysis-output", "FILE", "write the analysis here, not to standard output", AT(analysis_output)},
    {0, "reader", "NAME", "direct (the default), or stock: babeltrace2's own, and slower", .parse = parse_reader},

    HEADING("About iprof"),
    {0, "check", NULL, "say what is built, which runtimes are found, and whether tracing works", AT(check)},
    {0, "debug", NULL, "say what iprof does, on standard error", AT(debug)},
    {'h', "help", NULL, "print this help", AT(help)},
    {'v', "version", NULL, "print the version", AT(version)},
};
/* clang-format on */

const size_t option_row_count = G_N_ELEMENTS(option_rows);
