/* --breadcrumbs: has the device write a mark after each command of an in-order queue.
 *
 * A command is running if the mark before it has been written, and its own has not. That holds only
 * if nothing else is between those two marks. So where something may have entered the queue since
 * the last mark, the command gets a start mark too. No lock is held around a runtime's call, so a
 * command whose call overlapped another thread's is never said to be running. */
#ifndef IPROF_BREADCRUMBS_H
#define IPROF_BREADCRUMBS_H

#include "mark_memory.h"
#include "pending.h"

/* Counts calls of one kind, to tell whether any was made, or is being made. */
struct iprof_calls {
    _Alignas(64) uint64_t entered;
    uint64_t left;
};

/* The marks of one queue. The first member of an API's own struct, which is never freed. */
struct iprof_trail {
    struct iprof_calls calls;
    /* Enqueues a write of `value` to `slot->passed`. */
    bool (*write)(struct iprof_trail *trail, uint32_t value);
    struct mark_slot *slot;
    uint64_t slot_number;
    bool is_legacy;     /* it waits for other queues, and they wait for it */
    bool is_per_thread; /* other threads' queues have the same handle */

    /* Only a command that had the queue to itself writes these. */
    uint64_t last_mark, last_queued_until; /* atomic */
    uint64_t last_call, last_waits;
    int64_t last_ns;
};

/* The state of one call, from iprof_marks_begin to iprof_marks_close. */
struct iprof_marking {
    struct iprof_trail *trail; /* NULL if the command gets no marks */
    uint64_t call, waits, start_mark;
    bool is_alone, is_fenced;
    /* The API may set these until the end. */
    bool may_wait;    /* for other work, after the marks before it */
    bool may_overlap; /* with the command before it */
};

/* With `is_watched`, the caller would learn of work that enters the queue unseen. Otherwise the
 * command gets a start mark. */
void iprof_marks_begin(struct iprof_marking *marking, struct iprof_trail *trail, bool is_watched);

/* If the command was submitted, gives it its id and its end mark. */
void iprof_marks_end(struct iprof_marking *marking, struct iprof_pending *pending, bool submitted);

/* Whether work before the open command has not finished, so that it cannot have begun. */
bool iprof_marks_show_queued(const struct iprof_marking *marking);

/* Follows the command's `submit` event. */
void iprof_marks_report(const struct iprof_pending *pending);

/* The last step, once the command is in the trace. */
void iprof_marks_close(const struct iprof_marking *marking);

/* Around a call that may make any queue wait, or that submits work with no marks. */
void iprof_marks_wait_begin(void);
void iprof_marks_wait_end(void);

/* The process submits work that is not recorded, as in a pause. */
void iprof_marks_unrecorded_work(void);

/* Whether every command that was submitted so far has its `submit` event. */
bool iprof_marks_cover_all(void);

/* Whether the device has written every mark, so that another queue may take over the trail. */
bool iprof_trail_is_idle(const struct iprof_trail *trail);

#endif
