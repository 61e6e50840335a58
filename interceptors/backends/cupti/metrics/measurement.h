/* Measures one launch with the metrics of --counters or --roofline, and reports them. One thread at
 * a time may use this. */
#ifndef IPROF_CUPTI_MEASUREMENT_H
#define IPROF_CUPTI_MEASUREMENT_H

#include "interceptors/device/command.h"

/* Just before the launch. Returns whether measurement_end must follow; if not, a remark says why.
 */
bool measurement_begin(void *stream, bool may_replay);

/* `kernel` is NULL if the launch failed. Also gives the command the kernel's own duration. */
void measurement_end(struct iprof_command *command, struct iprof_name *kernel);

/* The counters stay held after a measurement, until the program's own profiler or this asks for
 * them. It may wait for the device. Any thread may call these two; the time is 0 if none are held.
 */
void measurement_release(void);
int64_t measurement_held_since_ns(void);

/* Emits the sentence once in a process. */
__attribute__((format(printf, 1, 2))) void measurement_remark(const char *format, ...);

#endif
