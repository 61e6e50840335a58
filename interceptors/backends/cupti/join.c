#include "join.h"

#include <stdlib.h>
#include <unistd.h>

#include "buffers.h"
#include "conditional_nodes.h"
#include "interceptors/base/clock.h"
#include "interceptors/base/map.h"
#include "interceptors/core/pause.h"
#include "interceptors/device/in_flight.h"
#include "interceptors/device/plausibility.h"
#include "interceptors/device/progress.h"
#include "requests.h"
#include "stream_order.h"

/* CUPTI puts the device's times on our clock by interpolation, and states no error for it. */
enum { CLOCK_ERROR_NS = 5000000 };

/* A submission whose records may not all have come. */
struct open {
    struct cupti_submission submission;
    struct cupti_launch launch;
    struct iprof_interval whole; /* encloses its executions */
    uint32_t executions;
    struct cupti_record *only; /* a transfer's first record, until a second arrives */
    bool is_reported;
    struct open *next;
};

struct early {
    struct cupti_record record;
    struct early *next;
};

static struct open *first_open, **open_end = &first_open;
static struct iprof_map by_correlation;
static struct iprof_map queues; /* the program's handles, plus 1, by CUPTI's ids of streams */
static struct early *early;     /* records that came before their calls had returned */
static int64_t round_ns;
/* Held for a round, so that the status thread can read the open submissions between rounds. */
static pthread_mutex_t round_lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_forced, has_given_up;

static void *key_of(uint32_t id)
{
    return (void *)(uintptr_t)id;
}

static void add_submission(const struct cupti_submission *submission)
{
    struct open *open = malloc(sizeof(*open));
    const struct iprof_pending *pending = &submission->pending;

    if (!open) {
        iprof_report_untimed(pending->id);
        return;
    }
    *open = (struct open){*submission, .whole = {pending->id, pending->name, pending->tid, 0,
                                                 IPROF_SOURCE_ACTIVITY, IPROF_UNTIMED}};
    if (submission->correlation)
        iprof_map_put(&by_correlation, key_of(submission->correlation), open);
    if (submission->graph || submission->events_queue)
        cupti_conditional_add(&open->launch, &open->submission);
    *open_end = open;
    open_end = &open->next;
}

static void check_time(struct iprof_execution *execution, int64_t submitted_ns)
{
    struct iprof_interval *interval = &execution->interval;
    struct iprof_measure measure = {interval->begin_ns, interval->end_ns - interval->begin_ns,
                                    CLOCK_ERROR_NS};

    if (interval->verdict != IPROF_TIMED)
        return;
    interval->verdict =
        iprof_check_plausibility(&(struct iprof_pending){.submitted_ns = submitted_ns,
                                                         .copied_bytes = execution->size_bytes},
                                 &measure, round_ns + CLOCK_ERROR_NS, NULL);
    interval->begin_ns = measure.begin_ns;
    interval->end_ns = measure.begin_ns + measure.duration_ns;
}

/* One execution without a valid time makes the enclosing interval invalid too. */
static void enclose(struct open *open, const struct iprof_interval *part)
{
    struct iprof_interval *whole = &open->whole;
    bool is_first = !open->executions++;

    if (is_first)
        whole->device = part->device;
    if (is_first || part->verdict != IPROF_TIMED)
        whole->verdict = part->verdict;
    if (is_first || part->begin_ns < whole->begin_ns)
        whole->begin_ns = part->begin_ns;
    if (is_first || part->end_ns > whole->end_ns)
        whole->end_ns = part->end_ns;
}

static void report_facts(struct iprof_name *name, const struct cupti_record *record)
{
    if (record->kernel.name)
        cuda_report_recorded_kernel(name, record->execution.interval.device,
                                    record->execution.sizes, &record->kernel);
}

static uint32_t path_of_part(const struct cupti_submission *submission,
                             const struct cupti_record *record)
{
    return submission->shape == ACTIVITY_FAILED
               ? submission->pending.path
               : cupti_node_path(submission->node_paths, record->node);
}

/* A transfer's bytes are not yet counted if its submission is missing or unseen, or if the transfer
 * is in a conditional node's body. */
static void report_part(const struct open *open, struct cupti_record *record)
{
    struct iprof_execution *execution = &record->execution;
    bool is_seen = open && open->submission.shape != ACTIVITY_UNSEEN;
    uintptr_t known_queue = (uintptr_t)iprof_map_get(&queues, key_of(record->stream));

    execution->interval.id = open ? open->whole.id : 0;
    execution->interval.name = iprof_name_beneath(execution->interval.name,
                                                  open ? iprof_name_above(open->whole.name) : NULL);
    execution->interval.tid = open ? open->whole.tid : getpid();
    execution->queue = is_seen       ? open->submission.queue
                       : known_queue ? known_queue - 1
                                     : record->stream;
    execution->path = open ? path_of_part(&open->submission, record) : 0;
    if (execution->work == IPROF_WORK_TRANSFER && (!is_seen || !record->correlation))
        execution->counts |= IPROF_COUNTS_BYTES;
    report_facts(execution->interval.name, record);
    iprof_report_execution(execution);
}

static void report_whole(struct open *open)
{
    const struct cupti_submission *submission = &open->submission;
    bool is_empty = !open->executions && submission->correlation &&
                    (submission->shape == ACTIVITY_TRANSFER ? !submission->pending.copied_bytes
                                                            : submission->graph != 0);
    bool is_itself = open->only || submission->shape == ACTIVITY_KERNEL;

    if (submission->shape == ACTIVITY_UNSEEN || is_empty)
        open->whole.verdict = IPROF_NO_INTERVAL;
    /* Without a record, a command has finished if its buffer came back unforced. */
    if (open->whole.verdict == IPROF_UNTIMED &&
        (open->executions || is_forced || iprof_has_faulted())) {
        iprof_report_given_up(open->whole.id);
        has_given_up = true;
    }
    iprof_report_complete(&open->whole, is_itself ? 0 : open->executions);
    open->is_reported = true;
}

static void add_to(struct open *open, struct cupti_record *record)
{
    const struct cupti_submission *submission = &open->submission;
    bool is_plain = submission->shape == ACTIVITY_KERNEL || submission->shape == ACTIVITY_TRANSFER;
    void *queue = (void *)(uintptr_t)(submission->queue + 1);

    if (is_plain && iprof_map_get(&queues, key_of(record->stream)) != queue)
        iprof_map_put(&queues, key_of(record->stream), queue);
    if (is_plain && record->execution.interval.verdict == IPROF_TIMED)
        cupti_order_finished(submission);
    enclose(open, &record->execution.interval);
    if (!record->correlation && cupti_hides_transfer(record))
        iprof_report_loss(IPROF_LOSS_UNKNOWN_BYTES, open->whole.name);
    if (submission->shape == ACTIVITY_KERNEL) {
        report_facts(open->whole.name, record);
        report_whole(open);
    } else if (is_plain && open->executions == 1 && (open->only = malloc(sizeof(*record)))) {
        *open->only = *record;
    } else {
        if (open->only)
            report_part(open, open->only);
        free(open->only);
        open->only = NULL;
        report_part(open, record);
    }
}

static bool keep_for_later(const struct cupti_record *record)
{
    struct early *kept = cupti_submission_is_coming(record->correlation, record->graph)
                             ? malloc(sizeof(*kept))
                             : NULL;

    if (kept) {
        *kept = (struct early){*record, early};
        early = kept;
    }
    return kept;
}

/* A failed call's work counts, unless it cannot have begun. */
static bool throws_away(const struct open *open, const struct cupti_record *record)
{
    if (open->submission.shape != ACTIVITY_FAILED)
        return !open->whole.id;
    return open->submission.was_queued && record->execution.interval.verdict != IPROF_TIMED;
}

static void add_joined(struct cupti_submission *submission, struct cupti_record *record)
{
    struct open *open = (struct open *)submission;
    const struct iprof_interval *interval = &record->execution.interval;

    if (open ? throws_away(open, record) : keep_for_later(record))
        return;
    if (!open && record->correlation)
        STORE_RELAXED(collector.has_unseen_calls, true);
    check_time(&record->execution, open ? open->submission.pending.submitted_ns : 0);
    cuda_report_device((int)interval->device);
    if (open && submission->shape == ACTIVITY_FAILED)
        report_part(open, record);
    else if (open && !open->is_reported)
        add_to(open, record);
    else if (!iprof_was_paused(interval->begin_ns))
        report_part(NULL, record);
}

static void add_record(struct cupti_record *record)
{
    if (record->correlation)
        add_joined(iprof_map_get(&by_correlation, key_of(record->correlation)), record);
    else if (!record->graph || !cupti_conditional_hold(record))
        add_joined(NULL, record);
}

static void add_buffers(struct cupti_buffer *next)
{
    int64_t busy_ns = 0, count = 0;

    for (struct cupti_buffer *buffer = next; buffer; buffer = next) {
        struct cupti_record record;
        const struct iprof_interval *interval = &record.execution.interval;

        for (CUpti_Activity *activity = NULL;
             buffer->size_bytes &&
             !cupti.ActivityGetNextRecord(buffer->bytes, buffer->size_bytes, &activity);) {
            if (!cupti_read_record(activity, &record))
                continue;
            add_record(&record);
            if (record.execution.counts & IPROF_COUNTS_TIME && interval->verdict == IPROF_TIMED &&
                interval->end_ns > interval->begin_ns)
                busy_ns += interval->end_ns - interval->begin_ns, count++;
        }
        next = buffer->next;
        free(buffer);
    }
    if (count)
        cupti_buffers_expect(busy_ns / count);
}

static void close_until(uint64_t buffer)
{
    cupti_conditional_remove_until(buffer);
    open_end = &first_open;
    for (struct open *open; (open = *open_end);) {
        void *key = key_of(open->submission.correlation);

        if (!open->is_reported && open->submission.last_buffer > buffer) {
            open_end = &open->next;
            continue;
        }
        if (!open->is_reported)
            report_whole(open);
        if (iprof_map_get(&by_correlation, key) == open)
            iprof_map_take(&by_correlation, key);
        *open_end = open->next;
        free(open->only);
        free(open);
    }
}

/* The buffers are taken first: each of their records then has a submission that is taken, or one
 * that is known to be coming. */
void cupti_join(enum cupti_join_mode mode)
{
    uint64_t all_until;
    struct cupti_buffer *buffers = cupti_buffers_take(&all_until);
    struct early *next = early;

    pthread_mutex_lock(&round_lock);
    round_ns = iprof_now_ns();
    is_forced = mode == CUPTI_GIVES_UP;
    early = NULL;
    cupti_submissions_take(add_submission);
    cupti_conditional_poll(mode != CUPTI_WAITS);
    for (struct early *kept = next; kept; kept = next) {
        next = kept->next;
        add_record(&kept->record);
        free(kept);
    }
    add_buffers(buffers);
    cupti_conditional_assign(add_joined);
    close_until(mode == CUPTI_GIVES_UP ? UINT64_MAX : all_until);
    cupti_order_report(first_open || has_given_up);
    pthread_mutex_unlock(&round_lock);
}

size_t cupti_show_open(void (*show)(const struct cupti_submission *))
{
    size_t count = 0;

    if (!iprof_lock_briefly(&round_lock))
        return 1;
    for (const struct open *open = first_open; open; open = open->next)
        if (!open->only && iprof_command_state(&open->submission.pending) != IPROF_STATE_FINISHED &&
            count++ < IPROF_MAX_LISTED)
            show(&open->submission);

    size_t omitted = cupti_submissions_show(show);

    pthread_mutex_unlock(&round_lock);
    return omitted + (count > IPROF_MAX_LISTED ? count - IPROF_MAX_LISTED : 0);
}

bool cupti_awaits_work(int64_t before_ns)
{
    for (const struct open *open = first_open; open; open = open->next)
        if (open->whole.id && open->submission.pending.submitted_ns < before_ns)
            return true;
    return false;
}
