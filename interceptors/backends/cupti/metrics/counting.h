/* Chooses the launches that CUPTI's profiler measures, for --counters and --roofline. This is all
 * that the CUDA shim sees of it.
 *
 * A measured launch runs alone and blocks, so a kernel that waits for later work would never end.
 * Where that may be, a kernel's first launch is a trial: it is only waited for, for a while. */
#ifndef IPROF_CUPTI_COUNTING_H
#define IPROF_CUPTI_COUNTING_H

#include "interceptors/core/settings.h"
#include "interceptors/device/command.h"

static inline bool counting_is_wanted(void)
{
    return iprof_settings.metrics || iprof_wants(IPROF_ROOFLINE);
}

/* After a successful cuInit. Only the first call does anything. */
void counting_start(int driver_version);

/* The program has made a stream, or memory that the host and a running kernel both can write. */
void counting_may_cooperate(void);
/* Another device or process may write the program's memory, which a replay would undo. */
void counting_memory_shared(void);

/* Call before a context is destroyed. */
void counting_context_ending(void);

/* For each launch that is not captured, before its first event. `kernel` is NULL for one that must
 * not be measured. It then only keeps out of another thread's measurement. */
void counting_choose(struct iprof_command *command, struct iprof_name *kernel, void *stream);
/* Just before the driver's call, just after it, and after the command's last event. */
void counting_launch(const struct iprof_command *command, void *stream);
void counting_launched(struct iprof_command *command, bool succeeded);
void counting_end(struct iprof_command *command, bool succeeded);

#endif
