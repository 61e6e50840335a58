#include <stdlib.h>

#include "context.h"
#include "interceptors/common/process.h"

/* Destroying a context usually waits for its work anyway, but ends a kernel that never would. */
#define CONTEXT_DRAIN_NS 5000000000

static struct iprof_map contexts;
static struct context *all_contexts;

static void *pop_event(struct event_stack *stack)
{
    iprof_lock();
    void *event = stack->count ? stack->events[--stack->count] : NULL;
    iprof_unlock();
    return event;
}

/* Without memory the event is forgotten, and goes with its context. */
static void push_event(struct event_stack *stack, void *event)
{
    iprof_lock();
    if (stack->count == stack->capacity) {
        void **larger = realloc(stack->events, 2 * (stack->count + 8) * sizeof(*larger));

        if (larger) {
            stack->events = larger;
            stack->capacity = 2 * (stack->count + 8);
        }
    }
    if (stack->count < stack->capacity)
        stack->events[stack->count++] = event;
    iprof_unlock();
}

static void empty_stack(struct event_stack *stack, bool are_valid)
{
    for (void *event; (event = pop_event(stack));)
        if (are_valid)
            event_destroy(event);
}

static void *take_event(struct context *context)
{
    void *event = pop_event(&context->spare);
    intptr_t previous;

    if (!event && context_enter(context->place.context, &previous)) {
        int mode = capture_relax();

        empty_stack(&context->retired, true);
        event = context_new_event();
        capture_restore(mode);
        context_leave(previous);
    }
    return event;
}

static enum iprof_progress poll(struct iprof_queue *queue, const struct iprof_pending *pending,
                                struct iprof_measure *measure)
{
    struct context *context = ((struct stream_queue *)queue)->context;

    if (pending->epoch != context->place.serial)
        return IPROF_UNMEASURABLE;

    int mode = capture_relax();
    enum iprof_progress progress = event_query(pending->events[1]);

    if (progress == IPROF_MEASURED)
        progress = references_measure(context, pending, measure);
    capture_restore(mode);
    return progress;
}

static void release(struct iprof_queue *queue, const struct iprof_pending *pending)
{
    struct context *context = ((struct stream_queue *)queue)->context;

    for (size_t i = 0; i < 2 && pending->epoch == context->place.serial; i++)
        push_event(&context->spare, pending->events[i]);
}

static const struct iprof_timer timer = {poll, release};

static struct stream_queue *first_queue(struct context *context)
{
    return __atomic_load_n(&context->queues, __ATOMIC_ACQUIRE);
}

static void empty_context(struct context *context, bool is_alive)
{
    for (struct stream_queue *queue = first_queue(context); queue; queue = queue->next)
        iprof_queue_abandon(&queue->timing);
    empty_stack(&context->spare, is_alive);
    empty_stack(&context->retired, is_alive);
    references_clear(context, is_alive);
    __atomic_store_n(&context->device, UINT64_MAX, __ATOMIC_RELAXED);
}

static struct context *add_context(const struct stream_place *place)
{
    struct context *made = calloc(1, sizeof(*made));

    if (!made)
        return NULL;
    *made = (struct context){.place = *place, .device = UINT64_MAX};

    struct context *context = iprof_map_put_new(&contexts, place->context, made);

    if (context != made) {
        free(made);
        return context;
    }
    iprof_lock();
    context->next = all_contexts;
    __atomic_store_n(&all_contexts, context, __ATOMIC_RELEASE);
    iprof_unlock();
    return context;
}

static struct context *context_at(const struct stream_place *place)
{
    struct context *context = iprof_map_get(&contexts, place->context);
    intptr_t previous;

    if (!context && !(context = add_context(place)))
        return NULL;
    /* The last context with this handle may have ended in a way that we did not see. */
    if (context->place.serial != place->serial) {
        context->place.serial = place->serial;
        empty_context(context, false);
    }
    if (__atomic_load_n(&context->device, __ATOMIC_RELAXED) == UINT64_MAX &&
        context_enter(place->context, &previous)) {
        __atomic_store_n(&context->device, context_report_device(), __ATOMIC_RELAXED);
        context_leave(previous);
    }
    return context;
}

static struct stream_queue *new_queue(struct context *context)
{
    struct stream_queue *queue = first_queue(context);

    for (; queue; queue = queue->next)
        if (iprof_queue_is_empty(&queue->timing) &&
            __atomic_exchange_n(&queue->is_spare, false, __ATOMIC_ACQUIRE))
            return queue;
    queue = calloc(1, sizeof(*queue));
    if (!queue)
        return NULL;
    queue->context = context;
    iprof_queue_init(&queue->timing, &timer);
    iprof_lock();
    queue->next = context->queues;
    __atomic_store_n(&context->queues, queue, __ATOMIC_RELEASE);
    iprof_unlock();
    return queue;
}

/* All threads' own streams share one queue, so threads come and go at no cost. */
static struct stream_queue *queue_of(struct context *context, void *stream)
{
    struct stream_queue *queue = iprof_map_get(&context->streams, stream);
    uint64_t device = __atomic_load_n(&context->device, __ATOMIC_RELAXED);

    if (!queue) {
        struct stream_queue *made = new_queue(context);

        if (!made)
            return NULL;
        made->timing.handle = (uintptr_t)stream;
        made->timing.is_in_order = stream != STREAM_PER_THREAD;
        queue = iprof_map_put_new(&context->streams, stream, made);
        if (queue != made)
            __atomic_store_n(&made->is_spare, true, __ATOMIC_RELEASE);
    }
    if (queue && queue->timing.device != device)
        queue->timing.device = device;
    return queue;
}

void streams_command_begin(struct iprof_command *command, void *stream)
{
    struct iprof_pending *pending = &command->pending;
    struct stream_place place;

    /* Captured work does not run now. It counts when its graph is launched. */
    if (!command->is_dropped && stream_is_captured(stream)) {
        command->is_dropped = true;
        command->state[COMMAND_CAPTURED_BY] = stream;
    }
    if (command->is_dropped || !command->wants_time || !stream_locate(stream, &place))
        return;

    struct context *context = context_at(&place);
    struct stream_queue *queue = context ? queue_of(context, stream) : NULL;

    if (!queue)
        return;
    references_renew(context);
    command->queue = &queue->timing;
    command->state[COMMAND_STREAM] = stream;
    pending->epoch = place.serial;
    pending->events[1] = take_event(context);
    pending->events[0] = pending->events[1] ? take_event(context) : NULL;
    pending->submitted_ns = iprof_now_ns();
    if (pending->events[0] && !event_record(pending->events[0], stream)) {
        push_event(&context->spare, pending->events[0]);
        pending->events[0] = NULL;
    }
}

void streams_command_end(struct iprof_command *command, bool succeeded)
{
    struct iprof_pending *pending = &command->pending;

    if (!pending->events[1] || (succeeded && pending->events[0] &&
                                event_record(pending->events[1], command->state[COMMAND_STREAM])))
        return;

    struct context *context = ((struct stream_queue *)command->queue)->context;

    /* The first has been recorded, and recording it again before it passes is undefined. It is not
     * destroyed yet, since that would replace HIP's last error. */
    if (pending->events[0])
        push_event(&context->retired, pending->events[0]);
    push_event(&context->spare, pending->events[1]);
    pending->events[0] = NULL;
}

void streams_harvest(void)
{
    iprof_harvest_all(&timer);
}

static struct context *first_context(void)
{
    return __atomic_load_n(&all_contexts, __ATOMIC_ACQUIRE);
}

void streams_stream_ending(void *stream)
{
    for (struct context *context = first_context(); context && stream > STREAM_PER_THREAD;
         context = context->next) {
        struct stream_queue *queue = iprof_map_take(&context->streams, stream);

        if (queue) {
            iprof_queue_harvest(&queue->timing);
            __atomic_store_n(&queue->is_spare, true, __ATOMIC_RELEASE);
        }
    }
}

void streams_context_ending(void *handle, uint64_t device)
{
    int64_t deadline_ns = iprof_now_ns() + CONTEXT_DRAIN_NS;

    for (struct context *context = first_context(); context; context = context->next) {
        if (handle ? context->place.context != handle
                   : __atomic_load_n(&context->device, __ATOMIC_RELAXED) != device)
            continue;
        for (struct stream_queue *queue = first_queue(context); queue; queue = queue->next)
            iprof_queue_drain(&queue->timing, deadline_ns);

        int mode = capture_relax();

        empty_context(context, true);
        capture_restore(mode);
    }
}
