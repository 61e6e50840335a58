/* What the `complete` and `execution` events are written from. */
#ifndef IPROF_TRACEPOINTS_EXECUTION_H
#define IPROF_TRACEPOINTS_EXECUTION_H

#include "format.h"

/* When a submission, or one execution of it, was on a device. */
struct iprof_interval {
    uint64_t id; /* of the submission; 0 for an execution whose submission we did not see */
    struct iprof_name *name;
    int32_t tid; /* of the submitting thread */
    uint64_t device;
    enum iprof_source source;
    enum iprof_verdict verdict;
    int64_t begin_ns, end_ns;
};

struct iprof_execution {
    struct iprof_interval interval;
    enum iprof_work work;
    enum iprof_direction direction;
    unsigned counts; /* enum iprof_counts */
    uint64_t queue, size_bytes;
    uint64_t sizes[6]; /* a kernel's global and local sizes */
};

#endif
