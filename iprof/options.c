/* getopt_long is not used because it accepts abbreviations, which each new option would break. */
#include "options.h"

#include <stdio.h>
#include <string.h>

#include "conflicts.h"
#include "hints.h"
#include "message.h"
#include "option_table.h"

struct parser {
    struct options *options;
    char **next;
    const char *recording_option; /* the last one seen */
};

/* Also matches the negated name. */
static const struct option_row *find_row(char letter, const char *name)
{
    for (const struct option_row *row = option_rows; row < option_rows + option_row_count; row++) {
        if (!row->name)
            continue;
        if (letter
                ? row->letter == letter
                : !strcmp(row->name, name) || (row->is_negatable && g_str_has_prefix(name, "no-") &&
                                               !strcmp(row->name, name + 3)))
            return row;
    }
    return NULL;
}

/* `value` is what was attached to the option, if anything. */
static void apply(struct parser *parser, const struct option_row *row, const char *value,
                  bool is_on)
{
    void *member = (char *)parser->options + row->member;

    if (row->records)
        parser->recording_option = row->name;
    if (!row->value) {
        if (value)
            die("--%s takes no value; see iprof --help", row->name);
        *(bool *)member = is_on;
        return;
    }
    /* An optional value stands apart only where it cannot be the program. */
    if (!value && row->implied &&
        !(strchr(row->implied, '.') && *parser->next &&
          g_str_has_suffix(*parser->next, strchr(row->implied, '.'))))
        value = row->implied;
    if (!value)
        value = *parser->next ? *parser->next++ : "";
    if (!*value)
        die("--%s needs a value; write --%s %s", row->name, row->name, row->value);
    if (row->parse)
        row->parse(parser->options, row->name, value);
    else
        *(const char **)member = value;
}

static bool is_option(const char *word)
{
    return word[0] == '-' && word[1];
}

static G_GNUC_NORETURN void refuse_unknown(const char *dashes, const char *name)
{
    g_autofree char *word = g_strconcat(dashes, name, NULL), *hint = hint_for_option(word);

    die("unknown option '%s'; %s", word, hint);
}

static void parse_long(struct parser *parser, const char *word)
{
    g_autofree char *name = g_strndup(word, strcspn(word, "="));
    const char *equals = strchr(word, '=');
    const struct option_row *row = find_row(0, name);

    if (!row)
        refuse_unknown("--", name);
    apply(parser, row, equals ? equals + 1 : NULL, !strcmp(name, row->name));
}

static void parse_letters(struct parser *parser, const char *letters)
{
    for (; *letters; letters++) {
        const struct option_row *row = find_row(*letters, NULL);

        if (!strcmp(letters, "m") && is_mode_name(*parser->next))
            row = find_row(0, "tracing-mode");
        if (!row)
            refuse_unknown("-", (char[]){*letters, '\0'});
        if (row->implied && letters[1] == '=') {
            apply(parser, row, letters + 2, true);
            return;
        }
        apply(parser, row, row->value && !row->implied && letters[1] ? letters + 1 : NULL, true);
        if (row->value && !row->implied)
            return;
    }
}

/* There is then no program whose own options could follow. */
static bool takes_traces(const struct options *options)
{
    return options->diff || options->replay;
}

void options_parse(struct options *options, char **argv)
{
    struct parser parser = {options, argv + 1, NULL};
    static GPtrArray *traces;

    traces = g_ptr_array_new();

    *options = (struct options){.mode = MODE_DEFAULT,
                                .profile = true,
                                .analysis = true,
                                .max_name_size = 80,
                                .dump_limit_bytes = IPROF_DUMP_LIMIT_BYTES,
                                .last_iteration = INT64_MAX,
                                .end_ns = INT64_MAX,
                                .job_timeout_ns = 20000000000,
                                .fail_above = -1,
                                .floor_ns = 1000000,
                                .floor_bytes = 1000000};
    for (size_t i = 0; i < BACKEND_COUNT; i++)
        options->wants_backend[i] = backends[i].is_built && backends[i].is_default;
    while (*parser.next && (takes_traces(options) || is_option(*parser.next))) {
        char *word = *parser.next++;

        if (!strcmp(word, "--"))
            break;
        if (!is_option(word))
            g_ptr_array_add(traces, word);
        else if (word[1] == '-')
            parse_long(&parser, word + 2);
        else
            parse_letters(&parser, word + 1);
    }
    while (takes_traces(options) && *parser.next)
        g_ptr_array_add(traces, *parser.next++);
    g_ptr_array_add(traces, NULL);
    options->words = takes_traces(options) ? (char **)traces->pdata : parser.next;
    if (options->counters && !g_strcmp0(options->samples, "auto"))
        options->samples = options->counters;
    options->settings[options->full ? IPROF_SUMMARY_FULL : IPROF_SUMMARY] =
        options->mode == MODE_SUMMARY;
    options->settings[IPROF_EVENTS] = options->device_timing == TIMING_EVENTS;
    options->settings[IPROF_SUM_GETTERS] =
        options->mode == MODE_DEFAULT && !options->full && !options->trace && !options->visualize &&
        !options->exports[EXPORT_SQLITE] && !options->settings[IPROF_HOST_PROFILE];
    if (!options->help && !options->version && !options->check)
        refuse_conflicts(options, parser.recording_option);
}

void options_print_help(void)
{
    printf("Usage: iprof [option]... [--] program [argument]...\n"
           "       iprof [option]... -r [trace]...\n"
           "       iprof [option]... --diff OLD NEW\n"
           "Trace a GPU program, and summarise its calls, device work and memory traffic.\n");
    for (const struct option_row *row = option_rows; row < option_rows + option_row_count; row++) {
        if (!row->name) {
            printf("\n%s:\n", row->help);
        } else if (row->help) {
            g_autofree char *usage = g_strdup_printf(row->implied ? "%s%s[=%s]" : "%s%s %s",
                                                     row->is_negatable ? "[no-]" : "", row->name,
                                                     row->value ? row->value : "");

            printf("  %s --%-22s%s\n", row->letter ? (char[]){'-', row->letter, ',', 0} : "   ",
                   usage, row->help);
        }
    }
    printf("\nBackends:");
    for (size_t i = 0; i < BACKEND_COUNT; i++)
        printf("%s %s%s", i ? "," : "", backends[i].name,
               !backends[i].is_built    ? " (not built)"
               : backends[i].is_default ? ""
                                        : " (only when asked for)");
    printf("\nThe exit status is the program's; 125 is iprof's own error.\n");
}
