#include "stack.h"

#include <limits.h>
#include <sys/mman.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "files.h"
#include "interceptors/base/atomics.h"
#include "interceptors/base/generation.h"
#include "interceptors/base/id_table.h"
#include "interceptors/core/path_store.h"
#include "interceptors/notes/source_list.h"
#include "interpreter.h"
#include "tracepoints/neutral.h"
#include "walk.h"

enum { SLOTS = 8192, MAX_CACHED = SLOTS / 4 * 3, CACHED_FRAMES = 1 << 18, NAME_BYTES = 256 };

struct cached_stack {
    uint64_t key;      /* the walk's; 0 in a free slot */
    uint64_t checked;  /* bit i % 64 is set if frame i's code could be freed and replaced */
    uint64_t contents; /* a hash of those frames' code */
    struct python_stack stack;
};

struct python_reader {
    unsigned generation, stack_count, frame_count;
    struct python_walk walk;
    struct cached_stack stacks[SLOTS];
    uint32_t frames[CACHED_FRAMES];
    bool is_users[MAX_WALKED_FRAMES];
    char file[PATH_MAX], function[NAME_BYTES];
    struct iprof_snapshot snapshot;
};

static struct iprof_id_table frame_ids;
static enum { UNTRIED, PROVEN, MISREAD } layout_state;

struct python_reader *iprof_python_reader_new(void)
{
    struct python_reader *reader = mmap(NULL, sizeof(*reader), PROT_READ | PROT_WRITE,
                                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    if (reader == MAP_FAILED)
        return NULL;
    reader->generation = iprof_generation;
    return reader;
}

struct iprof_snapshot *iprof_python_snapshot(struct python_reader *reader)
{
    return &reader->snapshot;
}

/* Of the frame whose names the reader holds. 0 if there are too many. */
static uint32_t frame_id(struct python_reader *reader, int line)
{
    iprof_python_make_absolute(reader->file, sizeof(reader->file));

    uint64_t hash = iprof_hash_add(XXH3_64bits(reader->file, strlen(reader->file)), (uint64_t)line);
    struct iprof_id *entry = iprof_id_of(
        &frame_ids, iprof_hash_add(hash, XXH3_64bits(reader->function, strlen(reader->function))));

    if (entry && !iprof_id_is_sent(entry)) {
        IPROF_TRACE(frame, entry->id, reader->function, reader->file, (uint32_t)line);
        iprof_store_frame(entry->id, reader->function, reader->file, (uint32_t)line);
        iprof_list_source(reader->file, (uint32_t)line);
        iprof_id_mark_sent(entry);
    }
    return entry ? entry->id : 0;
}

static bool read_names(struct python_reader *reader, struct iprof_snapshot *snapshot,
                       unsigned index)
{
    uintptr_t code = reader->walk.frames[index].code;

    return iprof_code_text(snapshot, code, iprof_python.layout.code.file, reader->file,
                           sizeof(reader->file)) &&
           iprof_code_text(snapshot, code, iprof_python.layout.code.name, reader->function,
                           sizeof(reader->function));
}

static bool classify(struct python_reader *reader, struct iprof_snapshot *snapshot,
                     struct cached_stack *cached, unsigned *users)
{
    struct python_traits *traits = &cached->stack.traits;
    bool is_all_standard = true;

    for (unsigned i = 0; i < reader->walk.count; i++) {
        if (!read_names(reader, snapshot, i))
            return false;

        enum python_origin origin = iprof_python_origin(reader->file);
        enum python_role role = iprof_python_role(reader->file, reader->function);

        is_all_standard &= origin == ORIGIN_STANDARD;
        *users += reader->is_users[i] = origin == ORIGIN_USER;
        if (!reader->walk.is_key_enough && (origin == ORIGIN_USER || origin == ORIGIN_GENERATED))
            cached->checked |= UINT64_C(1) << i % 64;
        traits->is_threading |= role == ROLE_STARTS_THREAD;
        traits->is_pooled |= role == ROLE_SERVES_POOL;
        traits->is_in_standard |= is_all_standard;
        traits->is_joining |= is_all_standard && role == ROLE_JOINS_THREAD;
        traits->awaits_future |= is_all_standard && role == ROLE_AWAITS_FUTURE;
        traits->is_in_backward |= i == 0 && role == ROLE_RUNS_BACKWARD;
    }
    traits->has_users = *users > 0;
    return true;
}

/* Of `total` things in a row, `room` are kept: half from each end. */
static bool is_kept(unsigned index, unsigned total, unsigned room)
{
    return index < (room + 1) / 2 || total - index <= room / 2;
}

/* A stack that is too deep keeps the user's frames first. */
static bool decode(struct python_reader *reader, struct iprof_snapshot *snapshot,
                   struct cached_stack *cached)
{
    struct python_stack *stack = &cached->stack;
    uint32_t *frames = reader->frames + reader->frame_count;
    unsigned users = 0, users_seen = 0, others_seen = 0, count = reader->walk.count;

    if (!classify(reader, snapshot, cached, &users))
        return false;

    unsigned others_room = users < MAX_PYTHON_FRAMES ? MAX_PYTHON_FRAMES - users : 0;

    for (unsigned i = 0; i < count; i++) {
        int line;

        if (reader->is_users[i] ? !is_kept(users_seen++, users, MAX_PYTHON_FRAMES)
                                : !is_kept(others_seen++, count - users, others_room))
            continue;
        if (!iprof_code_line(snapshot, &reader->walk.frames[i], &line) ||
            !read_names(reader, snapshot, i))
            return false;
        if (line == LINE_OF_HIDDEN_FRAME)
            continue;
        frames[stack->count] = frame_id(reader, line);
        if (!frames[stack->count]) {
            iprof_paths_remark("A process has over 100,000 Python lines in its call paths; work "
                               "from further lines has no line");
            stack->count = 0;
            break;
        }
        stack->hash = iprof_hash_add(stack->hash, frames[stack->count++]);
    }
    stack->frames = frames;
    stack->root = reader->walk.frames[count - 1].code;
    reader->frame_count += stack->count;
    return true;
}

static bool hash_contents(const struct python_walk *walk, struct iprof_snapshot *snapshot,
                          uint64_t checked, uint64_t *hash)
{
    uintptr_t last = 0;

    *hash = 0;
    for (; checked; checked &= checked - 1) {
        for (unsigned i = (unsigned)__builtin_ctzll(checked); i < walk->count; i += 64) {
            if (walk->frames[i].code != last &&
                !iprof_code_hash(snapshot, walk->frames[i].code, hash))
                return false;
            last = walk->frames[i].code;
        }
    }
    return true;
}

static struct cached_stack *slot_for(struct python_reader *reader)
{
    for (uint64_t at = reader->walk.key;; at++) {
        struct cached_stack *slot = &reader->stacks[at % SLOTS];

        if (slot->key == reader->walk.key || !slot->key)
            return slot;
    }
}

static __attribute__((noinline)) struct cached_stack *add(struct python_reader *reader,
                                                          struct iprof_snapshot *snapshot)
{
    struct cached_stack fresh = {.key = reader->walk.key};

    /* A forked child has to send its frames again. */
    if (reader->generation != iprof_generation || reader->stack_count == MAX_CACHED ||
        reader->frame_count > CACHED_FRAMES - MAX_PYTHON_FRAMES) {
        memset(reader->stacks, 0, sizeof(reader->stacks));
        reader->stack_count = reader->frame_count = 0;
        reader->generation = iprof_generation;
    }
    if (!decode(reader, snapshot, &fresh) ||
        !hash_contents(&reader->walk, snapshot, fresh.checked, &fresh.contents))
        return NULL;

    struct cached_stack *slot = slot_for(reader);

    reader->stack_count += !slot->key;
    *slot = fresh;
    return slot;
}

/* Returns false if the frames are not well formed. */
static bool read_stack(struct python_reader *reader, struct iprof_snapshot *snapshot,
                       uintptr_t thread, struct python_stack **stack)
{
    uint64_t contents;

    *stack = NULL;
    if (!iprof_python_walk(snapshot, thread, &reader->walk))
        return false;
    if (!reader->walk.count)
        return true;

    struct cached_stack *cached = slot_for(reader);

    if (!cached->key || reader->generation != iprof_generation ||
        !hash_contents(&reader->walk, snapshot, cached->checked, &contents) ||
        contents != cached->contents)
        cached = add(reader, snapshot);
    if (cached && cached->stack.count)
        *stack = &cached->stack;
    return cached;
}

struct python_stack *iprof_python_own_stack(struct python_reader *reader, uintptr_t thread)
{
    struct python_stack *stack = NULL;

    if (LOAD_RELAXED(layout_state) == PROVEN) {
        read_stack(reader, NULL, thread, &stack);
    } else if (LOAD_RELAXED(layout_state) == UNTRIED) {
        iprof_snapshot_refresh(&reader->snapshot);
        if (!read_stack(reader, &reader->snapshot, thread, &stack))
            STORE_RELAXED(layout_state, MISREAD);
        else if (stack)
            STORE_RELAXED(layout_state, PROVEN);
    }
    return stack;
}

struct python_stack *iprof_python_stack_of(struct python_reader *reader, uintptr_t thread)
{
    struct python_stack *stack;

    read_stack(reader, &reader->snapshot, thread, &stack);
    return reader->walk.is_torn ? NULL : stack;
}

bool iprof_python_is_misread(void)
{
    return LOAD_RELAXED(layout_state) == MISREAD;
}
