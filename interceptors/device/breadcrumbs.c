#include "breadcrumbs.h"

#include "interceptors/base/atomics.h"
#include "interceptors/base/clock.h"
#include "interceptors/core/process.h"
#include "interceptors/core/thread.h"
#include "interceptors/core/totals.h"
#include "tracepoints/neutral.h"

/* A library's first launch, which we may not see, loads code and so takes longer than this. After
 * such a gap a start mark costs under 1%. */
enum { LONG_GAP_NS = 100000 };

static struct iprof_calls waits, legacy_commands, other_commands;
static bool has_unrecorded_work;

static uint64_t enter(struct iprof_calls *calls)
{
    return __atomic_add_fetch(&calls->entered, 1, __ATOMIC_SEQ_CST);
}

static void leave(struct iprof_calls *calls)
{
    __atomic_add_fetch(&calls->left, 1, __ATOMIC_SEQ_CST);
}

#define COUNT(variable) __atomic_load_n(&(variable), __ATOMIC_SEQ_CST)

static struct iprof_calls *commands_of(bool is_legacy)
{
    return is_legacy ? &legacy_commands : &other_commands;
}

/* Counts the calls that may have made the trail's queue wait. */
static uint64_t waits_entered(const struct iprof_trail *trail)
{
    return COUNT(waits.entered) + COUNT(commands_of(!trail->is_legacy)->entered);
}

static bool write_mark(struct iprof_trail *trail, uint64_t mark)
{
    uint64_t issued = LOAD_RELAXED(trail->slot->issued);

    while (issued < mark && !__atomic_compare_exchange_n(&trail->slot->issued, &issued, mark, true,
                                                         __ATOMIC_RELEASE, __ATOMIC_RELAXED))
        ;
    return trail->write(trail, (uint32_t)mark);
}

static bool follows_last_mark(const struct iprof_marking *marking)
{
    const struct iprof_trail *trail = marking->trail;

    return trail->last_call + 1 == marking->call && trail->last_waits == marking->waits &&
           iprof_now_ns() - trail->last_ns < LONG_GAP_NS;
}

void iprof_marks_begin(struct iprof_marking *marking, struct iprof_trail *trail, bool is_watched)
{
    uint64_t waits_left = COUNT(waits.left) + COUNT(commands_of(!trail->is_legacy)->left);
    uint64_t calls_left = COUNT(trail->calls.left);

    enter(commands_of(trail->is_legacy));
    *marking = (struct iprof_marking){trail, enter(&trail->calls), waits_entered(trail),
                                      LOAD_RELAXED(trail->last_mark)};
    marking->is_alone = calls_left + 1 == marking->call;
    marking->may_wait = marking->waits != waits_left;
    if (!marking->is_alone || (is_watched && follows_last_mark(marking)))
        return;

    uint64_t mark = iprof_id_place(iprof_new_id());

    marking->is_fenced = write_mark(trail, mark);
    if (marking->is_fenced)
        marking->start_mark = mark;
    else
        marking->may_wait = true;
}

static bool is_still_alone(const struct iprof_marking *marking)
{
    return marking->is_alone && COUNT(marking->trail->calls.entered) == marking->call;
}

/* Marks of overlapping calls may be written in any order, so a slot's value may fall. It never
 * falls below the mark of a command that had the queue to itself. */
static void end_submitted(struct iprof_marking *marking, struct iprof_pending *pending)
{
    struct iprof_trail *trail = marking->trail;
    uint64_t mark = iprof_id_place(pending->id);
    bool is_written = write_mark(trail, mark);
    bool is_alone = is_still_alone(marking);
    bool may_wait = marking->may_wait || waits_entered(trail) != marking->waits;
    uint64_t queued_until = marking->start_mark;

    if (!is_alone && marking->is_fenced)
        queued_until = 0;
    else if (marking->may_overlap)
        queued_until = is_alone ? LOAD_RELAXED(trail->last_queued_until) : 0;
    pending->mark =
        (struct iprof_mark){trail->slot, trail->slot_number, queued_until,
                            is_written && is_alone && !may_wait ? marking->start_mark : 0,
                            .is_fenced = marking->is_fenced && is_alone && !trail->is_per_thread};
    if (!is_written || !is_alone)
        return;
    STORE_RELAXED(trail->last_mark, mark);
    STORE_RELAXED(trail->last_queued_until, queued_until);
    trail->last_call = may_wait ? 0 : marking->call;
    trail->last_waits = marking->waits;
    trail->last_ns = iprof_now_ns();
}

void iprof_marks_end(struct iprof_marking *marking, struct iprof_pending *pending, bool submitted)
{
    if (submitted) {
        /* After the runtime's call, so that a lower id was in the queue before this mark. */
        if (!pending->id)
            pending->id = iprof_new_id();
        end_submitted(marking, pending);
    }
    leave(&marking->trail->calls);
}

bool iprof_marks_show_queued(const struct iprof_marking *marking)
{
    return marking->trail && is_still_alone(marking) && !marking->may_overlap &&
           mark_reached(marking->trail->slot) < marking->start_mark;
}

void iprof_marks_close(const struct iprof_marking *marking)
{
    if (iprof_is_paused())
        iprof_marks_unrecorded_work();
    leave(commands_of(marking->trail->is_legacy));
}

void iprof_marks_report(const struct iprof_pending *pending)
{
    const struct iprof_mark *mark = &pending->mark;

    IPROF_TRACE_FAST(iprof_thread(), mark, pending->id, mark->slot_number, mark->queued_until,
                     mark->running_from, mark->is_fenced);
}

void iprof_marks_wait_begin(void)
{
    if (iprof_wants(IPROF_BREADCRUMBS))
        enter(&waits);
}

void iprof_marks_wait_end(void)
{
    if (iprof_wants(IPROF_BREADCRUMBS))
        leave(&waits);
}

void iprof_marks_unrecorded_work(void)
{
    STORE_RELAXED(has_unrecorded_work, true);
    enter(&waits);
    leave(&waits);
}

static bool is_quiet(const struct iprof_calls *calls)
{
    uint64_t left = COUNT(calls->left);

    return COUNT(calls->entered) == left;
}

bool iprof_marks_cover_all(void)
{
    return iprof_wants(IPROF_BREADCRUMBS) && !LOAD_RELAXED(has_unrecorded_work) &&
           !iprof_is_counting() && is_quiet(&legacy_commands) && is_quiet(&other_commands) &&
           is_quiet(&waits);
}

bool iprof_trail_is_idle(const struct iprof_trail *trail)
{
    return is_quiet(&trail->calls) &&
           mark_reached(trail->slot) == LOAD_RELAXED(trail->slot->issued);
}
