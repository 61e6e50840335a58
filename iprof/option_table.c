#include "option_table.h"

#include <string.h>

#include "message.h"

#define AT(name) offsetof(struct options, name)
#define HEADING(text) \
    {                 \
        .help = text  \
    }

static const char *const mode_names[] = {"minimal", "default", "full", NULL};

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
    {0, "tracing-mode", "MODE", "minimal, default or full; -m MODE works too", .parse = parse_mode, .records = true},
    {'f', "full", NULL, "trace every call, kernel-argument setters and polls too", AT(full), .records = true},
    {0, "profile", NULL, "time the device's work (on by default)", AT(profile), .is_negatable = true, .records = true},
    {0, "lossy", NULL, "drop events rather than hold the program when the disk is slow", AT(lossy), .records = true},
    {0, "trace-output", "DIR", "write the trace here, not under $IPROF_TRACES or ~/lttng-traces", AT(trace_output), .records = true},

    HEADING("What to show"),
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
