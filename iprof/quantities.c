#include "quantities.h"

#include <string.h>

struct unit {
    const char *name;
    double size;
};

static bool parse(const char *text, const struct unit *unit, int64_t *result)
{
    char *rest;
    double number = g_ascii_strtod(text, &rest);

    if (rest == text || strspn(text, "0123456789.") < (size_t)(rest - text))
        return false;
    for (rest += *rest == ' '; unit->name; unit++) {
        if ((!g_ascii_strcasecmp(rest, unit->name) || (!*rest && number == 0)) &&
            number * unit->size < 9e18) {
            *result = (int64_t)(number * unit->size + 0.5);
            return true;
        }
    }
    return false;
}

bool parse_time(const char *text, int64_t *time_ns)
{
    static const struct unit units[] = {{"ns", 1},  {"us", 1e3},   {"µs", 1e3},   {"ms", 1e6},
                                        {"s", 1e9}, {"min", 60e9}, {"h", 3600e9}, {0}};

    return parse(text, units, time_ns);
}

bool parse_size(const char *text, int64_t *size_bytes)
{
    static const struct unit units[] = {{"", 1},     {"B", 1},     {"k", 1e3}, {"kB", 1e3},
                                        {"M", 1e6},  {"MB", 1e6},  {"G", 1e9}, {"GB", 1e9},
                                        {"T", 1e12}, {"TB", 1e12}, {0}};

    return parse(text, units, size_bytes);
}

static bool read_range(const char *item, guint64 *first, guint64 *last)
{
    g_auto(GStrv) ends = g_strsplit(item, "-", 2);

    return *ends && g_ascii_string_to_unsigned(g_strstrip(ends[0]), 10, 0, G_MAXINT, first, NULL) &&
           g_ascii_string_to_unsigned(ends[1] ? g_strstrip(ends[1]) : ends[0], 10, *first, G_MAXINT,
                                      last, NULL);
}

static bool is_all(const char *list)
{
    return !list || !strcmp(list, "-1");
}

bool ranks_are_valid(const char *list)
{
    g_auto(GStrv) items = g_strsplit(is_all(list) ? "0" : list, ",", -1);
    guint64 first, last;

    for (char **item = items; *item; item++)
        if (!read_range(*item, &first, &last))
            return false;
    return *items;
}

static bool has_one_of(const char *list, int least, int most)
{
    if (is_all(list))
        return true;

    g_auto(GStrv) items = g_strsplit(list, ",", -1);
    guint64 first, last;

    for (char **item = items; *item; item++)
        if (read_range(*item, &first, &last) && first <= (guint64)most && (guint64)least <= last)
            return true;
    return false;
}

bool ranks_have(const char *list, int rank)
{
    return has_one_of(list, rank, rank);
}

bool ranks_have_any(const char *list, int size)
{
    return has_one_of(list, 0, size - 1);
}

char *ranks_text(const GArray *ranks)
{
    const int *rank = (const int *)ranks->data;
    GString *text = g_string_new(NULL);

    for (guint i = 0, last; i < ranks->len; i = last + 1) {
        for (last = i; last + 1 < ranks->len && rank[last + 1] <= rank[last] + 1;)
            last++;
        g_string_append_printf(text, "%s%d", i ? "," : "", rank[i]);
        if (rank[last] > rank[i])
            g_string_append_printf(text, "-%d", rank[last]);
    }
    return g_string_free(text, false);
}
