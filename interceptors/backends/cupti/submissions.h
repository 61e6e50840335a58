/* Passes submissions from launching threads to the collector. Each thread has its own list, whose
 * lock only the collector shares. */
#ifndef IPROF_CUPTI_SUBMISSIONS_H
#define IPROF_CUPTI_SUBMISSIONS_H

#include "activity.h"
#include "library.h"
#include "node_paths.h"

struct cupti_submission {
    struct iprof_pending pending; /* with the id 0, its records are thrown away, unless it failed */
    enum activity_shape shape;
    uint32_t correlation;
    bool was_queued; /* when it failed, by the marks */
    uint64_t device;
    uint64_t follows_id; /* its stream's commands up to this id end before it does; or 0 */
    uint64_t queue,
        last_buffer; /* no later buffer has its records, except those of conditional nodes */
    struct node_paths node_paths; /* of a graph */
    /* Only for a graph with conditional nodes: its id, and what measures the pending's events. */
    uint32_t graph;
    struct iprof_queue *events_queue;
};

/* For CUPTI's callback at the entry to and the exit from each call that submits work. */
void cupti_on_api_call(const CUpti_CallbackData *call);

bool cupti_has_launched_conditional(void);

/* Takes all that has been submitted, and notes which calls are under way. */
void cupti_submissions_take(void (*take)(const struct cupti_submission *));

/* For a status report: shows what has not been taken yet. Returns how many it left out. */
size_t cupti_submissions_show(void (*show)(const struct cupti_submission *));

/* Whether a record with these ids may belong to a call that was under way at the last take. */
bool cupti_submission_is_coming(uint32_t correlation, uint32_t graph);

#endif
