/* Joins each submission with its executions, of which it has any number. */
#include "neutral.h"
#include "state.h"

/* A blocking call may report its submission only after the command has run. */
static int64_t submission_time(const struct thread_state *thread, const struct event *event)
{
    return thread->depth && thread->depth <= thread->capacity
               ? thread->calls[thread->depth - 1].begin_ns
               : event->time_ns;
}

const struct name *submissions_open(struct thread_state *thread, const struct event *event,
                                    struct outlet *outlet)
{
    const struct submit_payload *payload = (const void *)event->payload;
    struct in_flight *slot = flight_add(&thread->process->flight, payload->id);

    *slot = (struct in_flight){
        name_of(thread->process, payload->name),
        thread->thread,
        {.id = payload->id,
         .device = payload->device,
         .queue = payload->queue,
         .submitted_ns = submission_time(thread, event),
         .is_kernel = payload->work == IPROF_WORK_KERNEL,
         .size_bytes = thread->transfer_id == payload->id ? thread->transfer_bytes : 0,
         .within = regions_within(thread)},
    };
    if (payload->size_count == G_N_ELEMENTS(slot->command.sizes))
        memcpy(slot->command.sizes, event->payload + sizeof(*payload), sizeof(slot->command.sizes));

    struct record *record = outlet_add(outlet, RECORD_SUBMIT, payload->work, slot->name,
                                       thread->thread, event->time_ns);

    record->id = payload->id;
    record->depth = (uint8_t)MIN(thread->depth, UINT8_MAX);
    return slot->name;
}

struct interval {
    unsigned verdict;
    enum iprof_source source;
    int64_t begin_ns, duration_ns;
};

/* A record of this kind if the time is good, and otherwise a gap. */
static struct record *add_interval(enum record_kind kind, const struct in_flight *work,
                                   const struct interval *interval, struct outlet *outlet)
{
    bool is_timed = interval->verdict == IPROF_TIMED && interval->duration_ns >= 0;
    struct record *record;

    if (is_timed || interval->verdict == IPROF_NO_INTERVAL) {
        record = outlet_add(outlet, is_timed ? kind : RECORD_ENCLOSURE,
                            is_timed && kind == RECORD_ENCLOSURE, work->name, work->thread,
                            is_timed ? interval->begin_ns : work->command.submitted_ns);
        record->duration_ns = is_timed ? interval->duration_ns : 0;
        record->source = interval->source;
    } else {
        record = outlet_gap(outlet, interval->verdict == IPROF_UNTIMED ? GAP_UNTIMED : GAP_SUSPECT,
                            work->name, 1);
        record->thread = work->thread;
    }

    struct command *command = batch_allocate(outlet->batch, sizeof(*command));

    *command = work->command;
    record->command = command;
    return record;
}

static void add_traffic(const struct in_flight *work, unsigned direction, int64_t time_ns,
                        struct outlet *outlet)
{
    struct record *record =
        outlet_add(outlet, RECORD_TRANSFER, direction, work->name, work->thread, time_ns);
    struct transfer *details = batch_allocate(outlet->batch, sizeof(*details));

    *details = (struct transfer){.id = work->command.id, .within = work->command.within};
    record->flags = RECORD_IS_PART;
    record->size_bytes = work->command.size_bytes;
    record->transfer = details;
}

/* Work that we saw nobody submit goes to the main thread. */
const struct name *submissions_add_execution(struct process_state *process,
                                             const struct event *event, struct outlet *outlet)
{
    const struct execution_payload *payload = (const void *)event->payload;
    const struct in_flight *submission =
        payload->id ? flight_find(&process->flight, payload->id) : NULL;
    const struct name *name = name_of(process, payload->name);
    const struct interval interval = {
        payload->verdict, neutral_source(event, offsetof(struct execution_payload, source), name),
        wrapping_add(payload->begin_ns, event->origin->clock_offset_ns),
        wrapping_subtract(payload->end_ns, payload->begin_ns)};
    int64_t time_ns = payload->verdict == IPROF_TIMED ? interval.begin_ns : event->time_ns;
    struct in_flight work = {
        name,
        submission ? submission->thread : catalog_thread(process->process, process->process->pid),
        {.id = submission ? payload->id : 0,
         .device = payload->device,
         .queue = payload->queue,
         .submitted_ns = submission ? submission->command.submitted_ns : time_ns,
         .is_kernel = payload->work == IPROF_WORK_KERNEL,
         .size_bytes = payload->size_bytes,
         .within = submission ? submission->command.within : NULL},
    };

    if (payload->size_count == G_N_ELEMENTS(work.command.sizes))
        memcpy(work.command.sizes, event->payload + sizeof(*payload), sizeof(work.command.sizes));
    if (payload->counts & IPROF_COUNTS_BYTES)
        add_traffic(&work, payload->direction, time_ns, outlet);
    if (payload->counts & IPROF_COUNTS_TIME)
        add_interval(RECORD_COMMAND, &work, &interval, outlet)->flags = RECORD_IS_PART;
    return name;
}

const struct name *submissions_close(struct process_state *process, const struct event *event,
                                     struct outlet *outlet)
{
    const struct complete_payload *payload = (const void *)event->payload;
    bool is_format_1 = event->size < sizeof(*payload);
    struct in_flight found;

    if (!flight_take(&process->flight, payload->id, &found)) {
        outlet_gap(outlet, GAP_UNTIMED, name_of(process, 0), 1);
        return NULL;
    }
    if (!is_format_1 && payload->verdict == IPROF_TIMED)
        found.command.device = payload->device;
    add_interval(!is_format_1 && payload->executions ? RECORD_ENCLOSURE : RECORD_COMMAND, &found,
                 &(struct interval){
                     payload->verdict,
                     neutral_source(event, offsetof(struct complete_payload, source), found.name),
                     wrapping_add(payload->begin_ns, event->origin->clock_offset_ns),
                     wrapping_subtract(payload->end_ns, payload->begin_ns)},
                 outlet);
    return found.name;
}

static void report_untimed(const struct in_flight *command, void *outlet)
{
    outlet_gap(outlet, GAP_UNTIMED, command->name, 1);
}

void submissions_abandon(struct process_state *process, struct outlet *outlet)
{
    flight_clear(&process->flight, report_untimed, outlet);
}
