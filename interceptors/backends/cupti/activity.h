/* CUDA's device times, from CUPTI's activity records. This is all that the CUDA shim sees of it.
 *
 * A launching thread only notes its call's correlation id (submissions.c). A thread of ours takes
 * CUPTI's buffers five times a second (collector.c), and joins their records with those notes
 * (join.c). */
#ifndef IPROF_CUPTI_ACTIVITY_H
#define IPROF_CUPTI_ACTIVITY_H

#include "interceptors/device/command.h"

/* The CUDA shim defines these. */
extern struct iprof_backend backend;
uint64_t cuda_report_device(int device);
uint32_t cuda_node_path(const void *node);

/* What a kernel's record says of it. */
struct activity_kernel {
    const struct iprof_name *name; /* NULL if the record is not a kernel's */
    int registers, shared_bytes, local_bytes;
    int carveout; /* a percentage, or -1 */
};

void cuda_report_recorded_kernel(struct iprof_name *name, uint64_t device, const uint64_t *sizes,
                                 const struct activity_kernel *kernel);

/* For `submit` and `finished` events. A NULL stream stands for any of the context. */
uint32_t cuda_stream_number(void *stream, void *context);

/* After a successful cuInit. Only the first call does anything. */
void activity_start(int driver_version);

/* Whether a command that begins now gets records. */
bool activity_is_on(void);
bool activity_counts_migrations(void);

/* Whether CUPTI has told us of the call behind each record so far. */
bool activity_sees_every_call(void);

/* Forces all records out, and returns whether they are now in the trace. */
bool activity_save_all(void);

/* Call for a command that is timed by events instead. Emits a remark, once for each reason. */
void activity_explain_fallback(void);

enum activity_shape {
    ACTIVITY_KERNEL,   /* has one record */
    ACTIVITY_TRANSFER, /* has one, unless it is a batch or empty */
    ACTIVITY_GRAPH,
    ACTIVITY_UNSEEN, /* a call that bypassed our wrappers */
    ACTIVITY_FAILED, /* may have records all the same, as has a blocking copy behind a fault */
};

/* Around the driver's call. `graph` is an executable graph, or NULL. One with conditional nodes
 * runs between events as well, which the command must have when it ends. */
void activity_command_begin(struct iprof_command *command, enum activity_shape shape, void *stream,
                            void *graph, bool is_conditional);
void activity_command_end(struct iprof_command *command, bool succeeded);

/* An executable graph was instantiated or updated from these nodes, whose paths it takes over. */
void activity_graph_made(void *executable, void *const *nodes, size_t count, bool is_update);
void activity_graph_ending(void *executable);

/* Call before a context is destroyed, which destroys those launches' events. */
void activity_context_ending(void);

#endif
