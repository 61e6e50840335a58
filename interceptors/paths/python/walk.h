/* Lists a Python thread's frames without decoding them. This runs at every launch. */
#ifndef IPROF_PYTHON_WALK_H
#define IPROF_PYTHON_WALK_H

#include "code.h"

enum { MAX_WALKED_FRAMES = 16384 };

struct python_walk {
    uint64_t key; /* a hash of the frames, and of what tells their code objects from later ones */
    bool is_key_enough; /* no later code object can give the same key */
    bool is_torn;       /* a snapshot's links led to a frame that had ended */
    unsigned count;
    struct raw_frame frames[MAX_WALKED_FRAMES]; /* innermost first */
};

/* With no snapshot, `thread` must be the caller. Returns false if the frames are not well formed.
 */
bool iprof_python_walk(struct iprof_snapshot *snapshot, uintptr_t thread, struct python_walk *walk);

#endif
