/* What readers give to views. No record is particular to one API. */
#ifndef IPROF_RECORD_H
#define IPROF_RECORD_H

#include <stdbool.h>

#include "catalog.h"

enum record_kind {
    RECORD_CALL,     /* `detail` is whether it failed */
    RECORD_COMMAND,  /* device work with a good time; `thread` submitted it */
    RECORD_TRANSFER, /* `detail` is its enum iprof_direction */
    RECORD_TOTAL,    /* of many records of the kind in `detail`, added up by the program */
    RECORD_EVENT,    /* one event with its fields, for views that ask for them */
    RECORD_GAP,      /* `detail` is its enum gap; `name` may be NULL */
    RECORD_FACT,     /* `detail` is its enum fact, and `name` its value */
};

/* The ways in which a trace falls short of the run. */
enum gap {
    GAP_LOST_EVENTS,
    GAP_OPEN_CALL,
    GAP_UNPAIRED_CALL, /* its entry or exit may have been lost */
    GAP_UNTIMED,
    GAP_SUSPECT,
    GAP_DAMAGED_STREAM,
    GAP_UNWRAPPED,
    GAP_UNKNOWN_BYTES,
    GAP_NOTE, /* `name` says it in words */
    GAP_KINDS,
};

enum fact { FACT_COMMAND, FACT_IPROF_VERSION, FACT_LTTNG_VERSION, FACT_DEVICE, FACT_KINDS };

/* Times are nanoseconds since the epoch. Pointers other than the catalog's last for the batch. */
struct record {
    uint8_t kind, detail;
    const struct name *name;
    const struct thread *thread;
    int64_t begin_ns;
    union {
        int64_t duration_ns; /* of a call or a command */
        uint64_t size_bytes; /* of a transfer */
        uint64_t count;      /* of a gap */
        uint64_t device;     /* of a total */
    };
    union {
        const struct command *command;
        const struct event *event;
        const struct statistic *statistic;
    };
};

/* Of nanoseconds or bytes. `min` is meaningless while `count` is 0. */
struct statistic {
    uint64_t sum, count, min, max, failed;
};

struct command {
    uint64_t id, device, queue;
    int64_t submitted_ns;
    bool is_kernel;
    uint64_t sizes[6]; /* a kernel's global and local sizes; 0 where not given */
};

#endif
