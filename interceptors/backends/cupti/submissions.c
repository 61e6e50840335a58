#include "submissions.h"

#include <stdlib.h>

#include "buffers.h"
#include "interceptors/backends/streams/streams.h"
#include "interceptors/base/array.h"
#include "interceptors/base/atomics.h"
#include "interceptors/base/clock.h"
#include "interceptors/base/map.h"
#include "interceptors/core/process.h"
#include "interceptors/device/in_flight.h"
#include "requests.h"

struct call_ids {
    _Alignas(8) uint32_t correlation;
    uint32_t graph;
};

struct list {
    struct cupti_submission *items;
    size_t count, capacity;
};

/* A launching thread's state. Keyed by the thread's writer, so a later thread reuses it. Never
 * freed. */
struct launcher {
    struct iprof_queue queue; /* device/command.c pushes the open command here */
    struct cupti_submission open;
    uint64_t last_id;
    enum { IN_NO_CALL, IN_COMMAND, IN_UNSEEN_CALL, IN_IGNORED_CALL } state;
    struct {
        CUcontext context;
        uint32_t serial;
    } current, placed; /* the latest call's context, and the one that `queue.device` is of */

    pthread_mutex_t lock; /* guards the list; a leaf */
    struct list submitted;
    struct call_ids under_way; /* atomic; cleared under the lock */

    struct call_ids was_under_way; /* only the collector uses this and `taken` */
    struct list taken;
    struct launcher *next;
};

static struct iprof_map by_writer;
static struct launcher *launchers;
static bool has_launched_conditional;

/* Passes a submission to the collector. With NULL, only marks the thread's call as over. */
static void hand_over(struct launcher *launcher, struct cupti_submission *submission)
{
    pthread_mutex_lock(&launcher->lock);

    struct list *list = &launcher->submitted;
    bool is_kept = submission && ARRAY_RESERVE(list->items, list->capacity, list->count + 1);

    if (is_kept) {
        submission->last_buffer = cupti_buffers_last();
        list->items[list->count++] = *submission;
    }
    __atomic_store(&launcher->under_way, &(struct call_ids){0}, __ATOMIC_RELEASE);
    pthread_mutex_unlock(&launcher->lock);
    cupti_flag_late_work();
    if (is_kept)
        cupti_collect_at_exit();
    else if (submission)
        iprof_report_untimed(submission->pending.id);
}

static void take_command(struct iprof_queue *queue, const struct iprof_pending *pending)
{
    struct launcher *launcher = (struct launcher *)queue;

    launcher->open.pending = *pending;
    launcher->open.device = queue->device;
    launcher->last_id = iprof_id_place(pending->id);
    hand_over(launcher, &launcher->open);
}

static struct launcher *launcher_of(const struct iprof_thread *thread)
{
    static const struct iprof_timer timer = {.source = IPROF_SOURCE_ACTIVITY, .take = take_command};
    struct launcher *launcher = iprof_map_get(&by_writer, thread->writer);

    if (launcher || !(launcher = calloc(1, sizeof(*launcher))))
        return launcher;
    launcher->queue.timer = &timer;
    pthread_mutex_init(&launcher->lock, NULL);
    iprof_map_put(&by_writer, thread->writer, launcher);
    ATOMIC_PUSH(launchers, launcher, next);
    return launcher;
}

void activity_command_begin(struct iprof_command *command, enum activity_shape shape, void *stream,
                            void *graph, bool is_conditional)
{
    struct launcher *launcher = launcher_of(command->thread);

    if (!launcher || launcher->state == IN_COMMAND)
        return;
    cupti_buffers_throttle();
    launcher->open = (struct cupti_submission){.shape = shape, .queue = (uintptr_t)stream};
    if (graph)
        launcher->open.node_paths = cupti_node_paths(graph);
    if (is_conditional)
        __atomic_store_n(&has_launched_conditional, true, __ATOMIC_RELAXED);
    if (is_conditional && cupti.GetGraphExecId)
        cupti.GetGraphExecId(graph, &launcher->open.graph);
    launcher->state = IN_COMMAND;
    command->state[COMMAND_LAUNCHER] = launcher;
    command->pending.submitted_ns = iprof_now_ns();
}

/* The record names the device, so this is only for the `submit` event. */
static void find_device(struct launcher *launcher)
{
    if (launcher->current.context == launcher->placed.context &&
        launcher->current.serial == launcher->placed.serial)
        return;
    launcher->placed = launcher->current;
    launcher->queue.device = context_report_device();
}

static void hand_over_failed(struct launcher *launcher, const struct iprof_command *command)
{
    if (!launcher->open.correlation) {
        hand_over(launcher, NULL);
        return;
    }

    struct cupti_submission failed = {.pending = {.submitted_ns = command->pending.submitted_ns,
                                                  .path = iprof_action_path(&command->action),
                                                  .tid = command->thread->tid},
                                      .shape = ACTIVITY_FAILED,
                                      .correlation = launcher->open.correlation,
                                      .was_queued = iprof_marks_show_queued(&command->marking),
                                      .queue = launcher->open.queue};

    hand_over(launcher, &failed);
}

void activity_command_end(struct iprof_command *command, bool succeeded)
{
    struct launcher *launcher = command->state[COMMAND_LAUNCHER];

    if (!launcher)
        return;
    launcher->state = IN_NO_CALL;
    if (!succeeded) {
        hand_over_failed(launcher, command);
        return;
    }
    find_device(launcher);
    command->pending.stream =
        cuda_stream_number((void *)(uintptr_t)launcher->open.queue, launcher->current.context);
    launcher->open.follows_id = command->marking.may_overlap ? 0 : launcher->last_id;
    launcher->queue.handle = launcher->open.queue;
    launcher->open.events_queue = command->pending.events[0] ? command->queue : NULL;
    command->queue = &launcher->queue;
    if (!launcher->open.events_queue)
        command->pending.events[0] = launcher;
}

static void enter(struct launcher *launcher, const struct iprof_thread *thread,
                  const CUpti_CallbackData *call)
{
    if (launcher->state != IN_COMMAND) {
        if (launcher->state == IN_UNSEEN_CALL)
            iprof_marks_wait_end();
        /* Ours, or one that is timed by events, counted elsewhere, or not recorded. */
        launcher->state = thread->is_own || thread->submitting ? IN_IGNORED_CALL : IN_UNSEEN_CALL;
        launcher->open = (struct cupti_submission){.pending.submitted_ns = iprof_now_ns(),
                                                   .shape = ACTIVITY_UNSEEN};
        if (launcher->state == IN_UNSEEN_CALL)
            iprof_marks_wait_begin();
    } else if (launcher->open.correlation) {
        return;
    }
    launcher->open.correlation = call->correlationId;
    launcher->current.context = call->context;
    launcher->current.serial = call->contextUid;
    __atomic_store(&launcher->under_way,
                   (&(struct call_ids){call->correlationId, launcher->open.graph}),
                   __ATOMIC_RELEASE);
}

/* An unseen call gets a submission all the same, for its thread and its region. */
static void leave(struct launcher *launcher, const CUpti_CallbackData *call)
{
    IPROF_OWN_SCOPE;
    struct iprof_pending pending = {.events[0] = launcher,
                                    .submitted_ns = launcher->open.pending.submitted_ns};
    bool is_ignored = launcher->state == IN_IGNORED_CALL;

    launcher->state = IN_NO_CALL;
    launcher->queue.handle = 0;
    if (is_ignored) {
        hand_over(launcher, &launcher->open);
        return;
    }
    if (iprof_is_paused())
        iprof_marks_unrecorded_work();
    pending.stream = cuda_stream_number(NULL, call->context);
    iprof_submit(&(struct iprof_action){iprof_name(&backend, call->functionName)}, &launcher->queue,
                 &pending);
    iprof_marks_wait_end();
}

void cupti_on_api_call(const CUpti_CallbackData *call)
{
    const struct iprof_thread *thread = iprof_thread();
    struct launcher *launcher = launcher_of(thread);

    if (launcher && call->callbackSite == CUPTI_API_ENTER)
        enter(launcher, thread, call);
    else if (launcher && launcher->state >= IN_UNSEEN_CALL &&
             launcher->open.correlation == call->correlationId)
        leave(launcher, call);
}

bool cupti_has_launched_conditional(void)
{
    return __atomic_load_n(&has_launched_conditional, __ATOMIC_RELAXED);
}

void cupti_submissions_take(void (*take)(const struct cupti_submission *))
{
    for (struct launcher *launcher = __atomic_load_n(&launchers, __ATOMIC_ACQUIRE); launcher;
         launcher = launcher->next) {
        struct list empty = {launcher->taken.items, 0, launcher->taken.capacity};

        pthread_mutex_lock(&launcher->lock);
        launcher->taken = launcher->submitted;
        launcher->submitted = empty;
        __atomic_load(&launcher->under_way, &launcher->was_under_way, __ATOMIC_ACQUIRE);
        pthread_mutex_unlock(&launcher->lock);
        for (size_t i = 0; i < launcher->taken.count; i++)
            take(&launcher->taken.items[i]);
    }
}

size_t cupti_submissions_show(void (*show)(const struct cupti_submission *))
{
    size_t omitted = 0;

    for (struct launcher *launcher = LOAD_ACQUIRE(launchers); launcher; launcher = launcher->next) {
        size_t shown = 0;

        if (!iprof_lock_briefly(&launcher->lock))
            continue;
        while (shown < launcher->submitted.count && shown < IPROF_MAX_LISTED)
            show(&launcher->submitted.items[shown++]);
        omitted += launcher->submitted.count - shown;
        pthread_mutex_unlock(&launcher->lock);
    }
    return omitted;
}

bool cupti_submission_is_coming(uint32_t correlation, uint32_t graph)
{
    for (const struct launcher *launcher = __atomic_load_n(&launchers, __ATOMIC_ACQUIRE); launcher;
         launcher = launcher->next)
        if (correlation ? launcher->was_under_way.correlation == correlation
                        : graph && launcher->was_under_way.graph == graph)
            return true;
    return false;
}
