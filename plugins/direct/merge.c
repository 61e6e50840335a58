#include "merge.h"

#include <stdlib.h>

#include "plugins/read/assembler.h"
#include "plugins/read/find.h"
#include "stream.h"

enum {
    BUFFERS_BYTES = 8 << 20,
    LEAST_BUFFER_BYTES = 4 << 10,
    MOST_BUFFER_BYTES = 128 << 10,
};

struct cursor {
    struct stream stream;
    struct assembler *assembler;
    const struct input *input;
    char *name;
    bool is_damaged;
};

/* `order` is the cursor's index, which settles ties. */
struct head {
    int64_t time_ns;
    size_t order;
};

static inline bool precedes(struct head a, struct head b)
{
    return a.time_ns < b.time_ns || (a.time_ns == b.time_ns && a.order < b.order);
}

static void sift_down(struct head *heap, size_t count, size_t at)
{
    struct head moved = heap[at];

    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && precedes(heap[child + 1], heap[child]);
        if (!precedes(heap[child], moved))
            break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
}

/* As babeltrace2's muxer orders messages of the same time. */
static int compare_cursors(const void *left, const void *right)
{
    const struct cursor *a = left, *b = right;
    int order =
        memcmp(a->input->metadata.uuid, b->input->metadata.uuid, sizeof(a->input->metadata.uuid));

    if (!order)
        order = (a->stream.channel_id > b->stream.channel_id) -
                (a->stream.channel_id < b->stream.channel_id);
    if (!order)
        order = (a->stream.instance_id > b->stream.instance_id) -
                (a->stream.instance_id < b->stream.instance_id);
    return order;
}

/* A stream that only the index knows of is listed too, and found to be short. */
static void list_streams(GArray *cursors, const struct input *input, struct assembler *assembler)
{
    g_autofree char *index = g_build_filename(input->directory, "index", NULL);
    g_autoptr(GPtrArray) files = list_directory(input->directory);
    g_autoptr(GPtrArray) indexes = list_directory(index);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *lists[] = {files, indexes};

    g_hash_table_add(seen, "metadata");
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++) {
        for (guint i = 0; lists[list] && i < lists[list]->len; i++) {
            char *name = lists[list]->pdata[i];

            if (lists[list] == indexes && g_str_has_suffix(name, ".idx"))
                *strrchr(name, '.') = '\0';
            if (g_hash_table_add(seen, name))
                g_array_append_vals(cursors,
                                    &(struct cursor){.assembler = assembler,
                                                     .input = input,
                                                     .name = g_strdup(name)},
                                    1);
        }
    }
}

static G_GNUC_NO_INLINE void report_gap(struct cursor *cursor, struct outlet *outlet)
{
    if (cursor->stream.step == STEP_LOSS) {
        outlet_gap(outlet, GAP_LOST_EVENTS, NULL, cursor->stream.lost_events);
    } else if (!cursor->is_damaged) {
        outlet_gap(outlet, GAP_DAMAGED_STREAM, NULL, 1);
        cursor->is_damaged = true;
    }
    assembler_interrupt(cursor->assembler);
}

/* Feeds the cursor's steps until another stream's comes first. */
static void run(struct cursor *cursor, size_t order, struct head rival, struct outlet *outlet,
                const bool *stop)
{
    struct stream *stream = &cursor->stream;

    do {
        if (G_LIKELY(stream->step == STEP_EVENT))
            assembler_feed(cursor->assembler, &stream->event);
        else
            report_gap(cursor, outlet);
        stream_step(stream);
    } while (stream->step != STEP_END &&
             precedes((struct head){stream->event.time_ns, order}, rival) &&
             !__atomic_load_n(stop, __ATOMIC_RELAXED));
}

static void merge(struct cursor *cursors, size_t total, struct outlet *outlet, const bool *stop)
{
    g_autofree struct head *heap = g_new(struct head, total);
    size_t count = 0;

    for (size_t i = 0; i < total; i++)
        if (cursors[i].stream.step != STEP_END)
            heap[count++] = (struct head){cursors[i].stream.event.time_ns, i};
    for (size_t i = count / 2; i-- > 0;)
        sift_down(heap, count, i);
    while (count && !__atomic_load_n(stop, __ATOMIC_RELAXED)) {
        struct cursor *cursor = &cursors[heap[0].order];
        struct head rival = count > 1 ? heap[1] : (struct head){INT64_MAX, SIZE_MAX};

        if (count > 2 && precedes(heap[2], rival))
            rival = heap[2];
        run(cursor, heap[0].order, rival, outlet, stop);
        heap[0].time_ns = cursor->stream.event.time_ns;
        if (cursor->stream.step == STEP_END) {
            stream_close(&cursor->stream);
            heap[0] = heap[--count];
        }
        sift_down(heap, count, 0);
    }
}

static void report_metadata(const struct input *input, struct outlet *outlet)
{
    g_autofree char *name = g_path_get_basename(input->directory);
    g_autofree char *note = g_strdup_printf(
        "the metadata of %s is %s", name,
        input->state == METADATA_CUT ? "cut short" : "damaged or of an unknown kind");

    outlet_gap(outlet, GAP_DAMAGED_STREAM, NULL, 1);
    outlet_note(outlet, note);
}

void merge_inputs(struct input *inputs, size_t count, struct outlet *outlet, const bool *stop)
{
    g_autoptr(GArray) list = g_array_new(false, false, sizeof(struct cursor));
    g_autoptr(GPtrArray) assemblers = g_ptr_array_new();

    for (struct input *input = inputs; input < inputs + count; input++) {
        if (input->state != METADATA_WHOLE)
            report_metadata(input, outlet);
        if (input->metadata.origin) {
            struct assembler *assembler = assembler_new(input->metadata.origin, outlet);

            g_ptr_array_add(assemblers, assembler);
            list_streams(list, input, assembler);
        }
    }

    struct cursor *cursors = (void *)list->data;

    for (struct cursor *c = cursors; c < cursors + list->len; c++)
        stream_open(&c->stream, &c->input->metadata, c->input->directory, c->name,
                    CLAMP(BUFFERS_BYTES / list->len, LEAST_BUFFER_BYTES, MOST_BUFFER_BYTES));
    g_array_sort(list, compare_cursors);
    merge(cursors, list->len, outlet, stop);
    for (struct cursor *c = cursors; c < cursors + list->len; c++) {
        stream_close(&c->stream);
        g_free(c->name);
    }
    for (guint i = 0; i < assemblers->len; i++)
        assembler_finish(assemblers->pdata[i]);
}
