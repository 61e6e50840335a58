#include "walk.h"

#include "interceptors/base/id_table.h"
#include "interpreter.h"

#define INLINE static inline __attribute__((always_inline))

enum {
    FIRST_INTERNAL_OWNER = 3,
    LAST_OWNER = 4,
    REFERENCE_TAGS = 3, /* since 3.14, in the low bits of a frame's pointer to its code */
};

/* Shutdown frees the state of a daemon thread that is still in a call, though not its frames. So a
 * pointer from that state counts only if the interpreter was still running after it was read. */
INLINE bool read_link(struct iprof_snapshot *snapshot, uintptr_t from, uintptr_t *link)
{
    if (!PEEK(snapshot, *link, from))
        return false;
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    if (!iprof_python.is_running())
        *link = 0;
    return true;
}

/* Without a version, the addresses of a code object's parts are the cheapest thing that differs. */
INLINE bool read_stamp(struct iprof_snapshot *snapshot, const struct python_layout *layout,
                       uintptr_t code, uint64_t *stamp, bool *is_unique)
{
    uint32_t version = 0, first_line;
    uintptr_t file, lines;

    if (layout->code.version && !PEEK(snapshot, version, code + layout->code.version))
        return false;
    *stamp = version;
    if (version)
        return true;
    if (!PEEK(snapshot, first_line, code + layout->code.first_line) ||
        !PEEK(snapshot, file, code + layout->code.file) ||
        !PEEK(snapshot, lines, code + layout->code.lines))
        return false;
    *is_unique = false;
    *stamp = iprof_hash_add(file + ((uint64_t)first_line << 47), lines << 13);
    return true;
}

INLINE bool walk_frames(struct iprof_snapshot *snapshot, uintptr_t thread, struct python_walk *walk)
{
    const struct python_layout layout = iprof_python.layout;
    uint64_t key = 0, position_mask = layout.code.first_traceable ? UINT64_MAX : UINT32_MAX;
    uintptr_t frame, last = 0, passed = 0, code_type = iprof_python.code_type;
    uint8_t owner = FIRST_INTERNAL_OWNER, state = layout.frame.running_state;
    bool is_unique = true;
    unsigned count = 0, steps = 0;

    if (!read_link(snapshot, thread + layout.thread.top, &frame) ||
        (layout.thread.has_cframe && frame &&
         !read_link(snapshot, frame + layout.thread.cframe_top, &frame)))
        return false;
    for (; frame && steps < MAX_WALKED_FRAMES; steps++) {
        uintptr_t code, position, type;
        uint64_t stamp;

        /* A running thread reuses its frames, so links that were read at different times can form
         * a circle. Brent's method finds it within three rounds. */
        if (snapshot && frame == passed)
            return false;
        if (!(steps & (steps - 1)))
            passed = frame;
        if (layout.frame.owner &&
            (!PEEK(snapshot, owner, frame + layout.frame.owner) || owner > LAST_OWNER))
            return false;
        if (!layout.frame.owner || owner < FIRST_INTERNAL_OWNER) {
            if (!PEEK(snapshot, code, frame + layout.frame.code) ||
                !PEEK(snapshot, position, frame + layout.frame.position))
                return false;
            code &= ~(uintptr_t)REFERENCE_TAGS;
            position &= position_mask;
            if (!code || !PEEK(snapshot, type, code + OBJECT_TYPE) || type != code_type ||
                !read_stamp(snapshot, &layout, code, &stamp, &is_unique))
                return false;
            walk->frames[count++] = (struct raw_frame){code, position};
            key = iprof_hash_add(key,
                                 code + position * 0xff51afd7ed558ccd + stamp * 0xc4ceb9fe1a85ec53);
        }
        last = frame;
        if (!PEEK(snapshot, frame, last + layout.frame.previous))
            return false;
    }
    if (snapshot && layout.frame.state && last && !PEEK(snapshot, state, last + layout.frame.state))
        return false;
    walk->is_torn = state != layout.frame.running_state;
    walk->key = key + !key;
    walk->is_key_enough = is_unique;
    walk->count = count;
    /* Where there are entry frames, a whole stack ends with one. */
    return frame || owner >= FIRST_INTERNAL_OWNER;
}

bool iprof_python_walk(struct iprof_snapshot *snapshot, uintptr_t thread, struct python_walk *walk)
{
    return snapshot ? walk_frames(snapshot, thread, walk) : walk_frames(NULL, thread, walk);
}
