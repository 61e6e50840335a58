#include "tables.h"

#include <inttypes.h>
#include <string.h>

#include "plugins/view/text.h"

enum column { NAME, SUM, SHARE, CALLS, AVERAGE, LEAST, MOST, FAILED, COLUMNS };

static const struct style {
    const char *title, *sum, *share;
    char *(*format)(double);
    int columns;
} styles[] = {
    [RECORD_CALL] = {"API calls", "Time", "Time(%)", format_duration, COLUMNS},
    [RECORD_COMMAND] = {"Device profiling", "Time", "Time(%)", format_duration, FAILED},
    [RECORD_TRANSFER] = {"Explicit memory traffic", "Byte", "Byte(%)", format_bytes, FAILED},
};

static void append_text(GString *to, const char *text)
{
    append_escaped(to, text, strlen(text));
}

/* A cut name keeps its end too: that is where kernels of one template differ, and -k's sizes are.
 */
static char *name_cell(const char *name, int64_t most)
{
    static const char mark[] = "[...]";
    GString *cell = g_string_new(NULL);

    append_text(cell, name);

    int64_t length = g_utf8_strlen(cell->str, -1), kept = most - (int64_t)strlen(mark);

    if (most >= 0 && length > most) {
        gssize from =
            g_utf8_offset_to_pointer(cell->str, kept > 0 ? kept - kept / 2 : most) - cell->str;
        gssize to = g_utf8_offset_to_pointer(cell->str, length - MAX(kept, 0) / 2) - cell->str;

        g_string_insert(g_string_erase(cell, from, to - from), from, kept > 0 ? mark : "");
    }
    return g_string_free(cell, false);
}

/* The total has no average, minimum or maximum; those cells are NULL. */
static void add_cells(GPtrArray *cells, const struct table *table, char *name,
                      const struct statistic *s)
{
    char *(*format)(double) = styles[table->kind].format;
    bool is_total = s == &table->total;

    g_ptr_array_add(cells, name);
    g_ptr_array_add(cells, format((double)s->sum));
    g_ptr_array_add(cells, is_total ? g_strdup("100.00%")
                                    : format_percent((double)s->sum, (double)table->total.sum));
    g_ptr_array_add(cells, g_strdup_printf("%" PRIu64, s->count));
    g_ptr_array_add(cells, is_total ? NULL : format((double)s->sum / (double)s->count));
    g_ptr_array_add(cells, is_total ? NULL : format((double)s->min));
    g_ptr_array_add(cells, is_total ? NULL : format((double)s->max));
    g_ptr_array_add(cells, g_strdup_printf("%" PRIu64, s->failed));
}

static void write_grid(GString *to, const GPtrArray *cells, int columns)
{
    size_t widths[COLUMNS] = {0};

    for (guint i = 0; i < cells->len; i++)
        if (cells->pdata[i])
            widths[i % COLUMNS] = MAX(widths[i % COLUMNS], text_width(cells->pdata[i]));
    for (guint first = 0; first < cells->len; first += COLUMNS) {
        size_t blanks = 0;

        for (int column = 0; column < columns; column++) {
            const char *cell = cells->pdata[first + column];

            blanks += (column > 0) + widths[column] + strlen(" |");
            if (!cell)
                continue;
            g_string_append_printf(to, "%*s%s |", (int)(blanks - text_width(cell) - strlen(" |")),
                                   "", cell);
            blanks = 0;
        }
        g_string_append_c(to, '\n');
    }
}

static void write_title(GString *to, const struct table *table)
{
    g_string_append(to, styles[table->kind].title);
    if (table->level > 1) {
        GList *backends =
            g_list_sort(g_hash_table_get_keys(table->backends), (GCompareFunc)g_strcmp0);

        for (const GList *item = backends; item; item = item->next) {
            g_string_append(to, item == backends ? " (" : ", ");
            append_text(to, item->data);
        }
        g_string_append_c(to, ')');
        g_list_free(backends);
    }
    if (table->thread) {
        g_string_append(to, " | Hostname: ");
        append_text(to, table->thread->process->hostname);
        g_string_append_printf(to, " | Process: %" PRId64 " | Thread: %" PRId64,
                               table->thread->process->pid, table->thread->tid);
        if (table->kind == RECORD_COMMAND)
            g_string_append_printf(to, " | Device pointer: 0x%" PRIx64, table->device);
    } else {
        g_string_append_printf(to, " | %u Hostnames | %u Processes | %u Threads",
                               g_hash_table_size(table->scope.hostnames),
                               g_hash_table_size(table->scope.processes),
                               g_hash_table_size(table->scope.threads));
        if (table->kind == RECORD_COMMAND)
            g_string_append_printf(to, " | %u Device pointers",
                                   g_hash_table_size(table->scope.devices));
    }
    g_string_append(to, "\n\n");
}

static void write_table(GString *to, const struct table *table, int64_t max_name_size)
{
    const struct style *style = &styles[table->kind];
    const char *headings[COLUMNS] = {"Name",    style->sum, style->share, "Calls",
                                     "Average", "Min",      "Max",        "Failed"};
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);

    for (int column = 0; column < COLUMNS; column++)
        g_ptr_array_add(cells, g_strdup(headings[column]));
    for (guint i = 0; i < table->rows->len; i++) {
        const struct row *row = table->rows->pdata[i];

        add_cells(cells, table, name_cell(row->name, max_name_size), &row->statistic);
    }
    add_cells(cells, table, g_strdup("Total"), &table->total);
    write_title(to, table);
    write_grid(to, cells, style->columns);
}

static void write_facts(GString *to, const struct facts *facts)
{
    g_string_append(to, "Metadata\n\n");
    for (int kind = 0; kind < FACT_LISTS; kind++) {
        g_autoptr(GList) values = facts_sorted(facts, kind);

        for (const GList *item = values; item; item = item->next) {
            g_string_append_printf(to, "%9s: ", fact_labels[kind].title);
            append_text(to, item->data);
            g_string_append_c(to, '\n');
        }
    }
}

static GString *new_paragraph(GString *to)
{
    return to->len ? g_string_append_c(to, '\n') : to;
}

void write_tables(const struct summary *summary, const struct facts *facts, int64_t max_name_size,
                  struct view *view)
{
    GString *to = view->output.text;

    if (facts)
        write_facts(to, facts);
    for (guint i = 0; i < summary->tables->len; i++)
        write_table(new_paragraph(to), summary->tables->pdata[i], max_name_size);
    if (!completeness_is_whole(&view->completeness))
        completeness_write(&view->completeness, view->mangle, new_paragraph(to));
}
