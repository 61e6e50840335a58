#include "command.h"

#include "clock.h"
#include "tracepoints/neutral.h"

bool iprof_is_timing(void)
{
    return lttng_ust_tracepoint_enabled(lttng_ust_iprof, complete);
}

uint64_t iprof_new_id(void)
{
    static uint64_t last_id;

    return __atomic_add_fetch(&last_id, 1, __ATOMIC_RELAXED);
}

void iprof_command_open(struct iprof_command *command, struct iprof_thread *thread,
                        const struct iprof_backend *backend, unsigned function)
{
    *command = (struct iprof_command){
        .thread = thread,
        .backend = backend,
        .outer = thread->submitting,
        .action.name = iprof_function_name(backend, function),
        .is_dropped = thread->submitting && thread->submitting != backend,
    };
    command->wants_time = !command->is_dropped && iprof_is_timing();
    if (!command->is_dropped)
        thread->submitting = backend;
}

void iprof_command_moves(struct iprof_command *command, enum iprof_direction direction,
                         uint64_t size_bytes)
{
    command->action.work = IPROF_WORK_TRANSFER;
    command->action.direction = direction;
    command->action.size_bytes = size_bytes;
}

void iprof_command_runs(struct iprof_command *command, struct iprof_name *kernel)
{
    command->action.work = IPROF_WORK_KERNEL;
    if (kernel)
        command->action.name = kernel;
}

void iprof_report_submit(uint64_t id, const struct iprof_action *action,
                         const struct iprof_queue *queue)
{
    uint32_t name = iprof_name_id(action->name);

    lttng_ust_tracepoint(lttng_ust_iprof, submit, id, name, action->work, queue ? queue->device : 0,
                         queue ? queue->handle : 0,
                         action->work == IPROF_WORK_KERNEL ? action->sizes : NULL);
}

void iprof_report_transfer(uint64_t id, const struct iprof_action *action)
{
    if (action->work != IPROF_WORK_TRANSFER)
        return;

    uint32_t name = iprof_name_id(action->name);

    if (action->size_bytes == IPROF_UNKNOWN_BYTES)
        iprof_report_loss(IPROF_LOSS_UNKNOWN_BYTES, action->name);
    else
        lttng_ust_tracepoint(lttng_ust_iprof, transfer, id, name, action->direction,
                             action->size_bytes);
}

void iprof_command_close(struct iprof_command *command, bool succeeded)
{
    struct iprof_pending *pending = &command->pending;

    command->thread->submitting = command->outer;
    if (!succeeded || command->is_dropped)
        return;
    if (!pending->id)
        pending->id = iprof_new_id();
    iprof_report_transfer(pending->id, &command->action);
    if (!command->wants_time)
        return;
    iprof_report_submit(pending->id, &command->action, command->queue);
    if (!command->queue || !pending->events[0]) {
        iprof_report_untimed(pending->id);
        return;
    }
    iprof_pending_moves(pending, command->action.direction, command->action.size_bytes);
    iprof_queue_push(command->queue, pending);
}
