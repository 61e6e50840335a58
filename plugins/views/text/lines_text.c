#include "lines_text.h"

#include <inttypes.h>

#include "grid.h"
#include "listing.h"
#include "plugins/base/hash_keys.h"
#include "plugins/base/text.h"
#include "plugins/reports/lines/packages.h"

static void append_share(GString *to, const char *what, uint64_t part_ns, uint64_t whole_ns)
{
    g_autofree char *time = format_duration((double)part_ns);

    g_string_append_printf(to, "%s %s (%.0f%%)", what, time,
                           100.0 * (double)part_ns / (double)MAX(whole_ns, 1));
}

static void append_ranks(GString *to, json_object *ranks)
{
    for (size_t i = 0, count = json_length(ranks), first; (first = i) < count; i++) {
        int64_t rank = json_object_get_int64(json_object_array_get_idx(ranks, i));

        while (i + 1 < count && json_object_get_int64(json_object_array_get_idx(ranks, i + 1)) ==
                                    rank + (int64_t)(i + 1 - first))
            i++;
        g_string_append_printf(to, "%s%" PRId64, first ? "," : "Ranks ", rank);
        if (i > first)
            g_string_append_printf(to, "-%" PRId64, rank + (int64_t)(i - first));
    }
}

static void write_shared_devices(json_object *overview, GString *to)
{
    enum { MOST_SHOWN = 4 };
    json_object *rows = json_get(overview, "shared");
    uint64_t count = json_number(overview, "shared_devices");

    for (size_t i = 0; i < MIN(json_length(rows), MOST_SHOWN); i++) {
        json_object *row = json_object_array_get_idx(rows, i);
        g_autofree char *device =
            g_strdup_printf(" share one device: %s on %s (UUID %.8s...).", json_text(row, "name"),
                            json_text(row, "host"), json_text(row, "uuid"));

        if (json_length(json_get(row, "ranks")) > 1)
            append_ranks(to, json_get(row, "ranks"));
        else
            g_string_append_printf(to, "%" PRIu64 " processes", json_number(row, "processes"));
        append_escaped(to, device, strlen(device));
        g_string_append_c(to, '\n');
    }
    if (count > MOST_SHOWN)
        g_string_append_printf(to, "In all, %" PRIu64 " devices are shared.\n", count);
}

static void write_warm_up(json_object *overview, GString *to)
{
    json_object *early = json_get(overview, "warm_up");
    uint64_t early_busy_ns = json_number(early, "busy"), busy_ns = json_number(overview, "busy");
    uint64_t later_ns = json_number(overview, "idle") - json_number(early, "idle");
    uint64_t end_ms = json_number(early, "end") / 1000000;

    if (!early)
        return;
    g_string_append_printf(to, "Most of that idle time came in the first %.0f%% of the work.",
                           MAX(1, 100.0 * (double)early_busy_ns / (double)MAX(busy_ns, 1)));
    append_share(to, " After it: idle", later_ns, later_ns + busy_ns - early_busy_ns);
    g_string_append_printf(
        to, ". To leave the start out:\n    iprof -r --begin %" PRIu64 ".%03" PRIu64 "s\n",
        end_ms / 1000, end_ms % 1000);
}

void overview_write(json_object *whole, GString *to)
{
    json_object *window = json_get(whole, "window"), *overview = window ? window : whole;
    uint64_t busy_ns = json_number(overview, "busy"), idle_ns = json_number(overview, "idle");
    uint64_t devices = json_number(overview, "devices");
    g_autofree char *wall = format_duration((double)json_number(whole, "wall"));
    g_autofree char *kept = format_duration((double)json_number(window, "wall"));

    if (!to->len || !json_get(whole, "wall"))
        return;
    g_string_append_printf(new_paragraph(to), "Wall time %s.", wall);
    if (window)
        g_string_append_printf(to, " The kept window is the last %s.", kept);
    if (json_get(overview, "busy")) {
        append_share(to, window ? " In the window: device busy" : " Device busy", busy_ns,
                     busy_ns + idle_ns);
        append_share(to, ", idle", idle_ns, busy_ns + idle_ns);
        g_string_append(to, " between its first and last command");
        if (json_object_get_boolean(json_get(overview, "paused")))
            g_string_append(to, ", without pauses");
        if (devices > 1)
            g_string_append_printf(to, "; means of %" PRIu64 " devices", devices);
        g_string_append_c(to, '.');
    } else if (devices) {
        g_string_append(to, " Busy and idle time are unknown, since some device times are.");
    }
    g_string_append_c(to, '\n');
    write_warm_up(overview, to);
    write_shared_devices(overview, to);
}

static char *format_count(double count)
{
    return g_strdup_printf("%.0f", count);
}

static const struct {
    const char *key, *heading;
    char *(*format)(double);
} figures[] = {
    {"device_time", "Device", format_duration}, {"idle_time", "Idle", format_duration},
    {"wait_time", "Wait", format_duration},     {"launches", "Launches", format_count},
    {"bytes", "Bytes", format_bytes},
};

static void add_figures(struct listing *listing, json_object *row)
{
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        uint64_t value = json_number(row, figures[i].key);

        g_ptr_array_add(listing->cells, value
                                            ? figures[i].format((double)value)
                                            : g_strdup(json_get(row, figures[i].key) ? "-" : "?"));
    }
}

/* Where idle time lies between two lines and is worth a look, the earlier line is shown too. */
static void add_previous(struct listing *listing, json_object *row, json_object *rows,
                         uint64_t least_ns)
{
    json_object *previous = json_get(row, "idle_after");
    uint64_t idle_ns = json_number(previous, "idle_time");

    if (!previous || idle_ns < least_ns || idle_ns < json_number(row, "idle_time") / 4)
        return;

    g_autofree char *place = place_text(previous, rows);

    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        listing_add(listing, strcmp(figures[i].key, "idle_time") ? NULL : "idle since");
    listing_add(listing, place);
    listing_add(listing, json_text(previous, "source"));
}

static void add_line(struct listing *listing, json_object *row, json_object *rows)
{
    const char *function = json_text(row, "function"), *source = json_text(row, "source");
    g_autofree char *place = json_text(row, "file") ? place_text(row, rows) : NULL;
    g_autofree char *instead = place && !source ? g_strconcat("in ", function, NULL) : NULL;

    add_figures(listing, row);
    listing_add(listing, place ? place : function);
    listing_add(listing, source ? source : instead);
}

static void add_to_rest(json_object *rest, json_object *row)
{
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        if (json_get(row, figures[i].key))
            json_add_number(rest, figures[i].key,
                            json_number(rest, figures[i].key) + json_number(row, figures[i].key));
}

static void write_listing(json_object *lines, const struct context *context, GString *to)
{
    struct listing listing = {g_ptr_array_new_with_free_func(g_free), G_N_ELEMENTS(figures) + 2,
                              G_N_ELEMENTS(figures)};
    size_t count = json_length(lines), known = 0;
    g_autoptr(json_object) rest = json_object_new_object();
    uint64_t whole_ns = 0;

    for (size_t i = 0; i < count; i++) {
        json_object *row = json_object_array_get_idx(lines, i);

        known += json_text(row, "file") != NULL;
        whole_ns += json_number(row, "device_time") + json_number(row, "idle_time");
    }

    size_t shown =
        context->lists_all_lines || context->max_rows || known <= TOP_ROWS + 1 ? known : TOP_ROWS;
    g_autofree char *more = g_strdup_printf("%zu more", known - shown);

    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        listing_add(&listing, figures[i].heading);
    listing_add(&listing, "Line");
    listing_add(&listing, "Source");
    for (size_t i = 0; i < count; i++) {
        json_object *row = json_object_array_get_idx(lines, i);

        if (i < shown || i >= known) {
            add_line(&listing, row, lines);
            add_previous(&listing, row, lines, whole_ns / 100);
        } else {
            add_to_rest(rest, row);
        }
        if (i >= shown && i + 1 == known) {
            add_figures(&listing, rest);
            listing_add(&listing, more);
            listing_add(&listing, "(iprof -r --lines lists them)");
        }
    }
    g_string_append(new_paragraph(to), "Lines\n\n");
    listing_write(&listing, to);
}

static void write_package(const struct lines *lines, GString *to)
{
    struct package_share package = lines_main_package(lines);
    g_autofree char *own = package.directory ? lines_directory(lines) : NULL;

    if (!own)
        return;

    g_autofree char *first = g_shell_quote(own), *second = g_shell_quote(package.directory);
    g_autofree char *sentence =
        g_strdup_printf("%.0f%% of the device time comes from inside the package %s.",
                        100 * package.share, strrchr(package.directory, '/') + 1);
    g_autofree char *command = g_strdup_printf("iprof -r --code %s --code %s", first, second);

    append_escaped(new_paragraph(to), sentence, strlen(sentence));
    append_escaped(g_string_append(to, " To see its lines:\n    "), command, strlen(command));
    g_string_append_c(to, '\n');
}

static bool has_launches(const struct lines *lines)
{
    FOR_EACH (const struct line_totals, line, lines_by_line(lines))
        if (line->figures.launches)
            return true;
    return false;
}

void lines_write(json_object *lines, const struct report *report, const struct context *context,
                 GString *to)
{
    if (json_length(lines))
        write_listing(lines, context, to);
    else if (has_launches(report->state))
        g_string_append(to, context->lists_all_lines
                                ? "No source line is known: record with --lines, build with -g, "
                                  "and see --code.\n"
                                : "Run with --lines to see the source lines behind this.\n");
    write_package(report->state, to);
}
