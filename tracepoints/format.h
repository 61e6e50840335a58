/* The numbers that a trace holds, for those who write them and those who read them. A released
 * value never changes its meaning. */
#ifndef IPROF_FORMAT_H
#define IPROF_FORMAT_H

#define IPROF_FORMAT_VERSION 1
#define IPROF_URI_PREFIX "iprof:1"

/* An event's log level says which modes record it. */
#define IPROF_LOGLEVEL_MINIMAL 5
#define IPROF_LOGLEVEL_DEFAULT 6
#define IPROF_LOGLEVEL_FULL 7

/* A field holds at most this much of what a pointer points to. */
#define IPROF_FIELD_LIMIT_BYTES 16384

enum iprof_work {
    IPROF_WORK_OTHER,
    IPROF_WORK_KERNEL,
    IPROF_WORK_TRANSFER,
};

enum iprof_direction {
    IPROF_UNKNOWN,
    IPROF_HOST_TO_DEVICE,
    IPROF_DEVICE_TO_HOST,
    IPROF_DEVICE_TO_DEVICE,
    IPROF_HOST_TO_HOST,
    IPROF_FILL,
    IPROF_MAP,
};

/* What became of a command. Everything from IPROF_NEGATIVE on is a reason to suspect its time. */
enum iprof_verdict {
    IPROF_TIMED,
    IPROF_UNTIMED,
    IPROF_NEGATIVE,
    IPROF_ENDS_AFTER_SEEN,
    IPROF_STARTS_BEFORE_SUBMITTED,
    IPROF_REPEATS_PREVIOUS,
    IPROF_IMPOSSIBLE_BANDWIDTH,
};

/* What an event of summary mode adds up. */
enum iprof_total {
    IPROF_TOTAL_CALLS,
    IPROF_TOTAL_COMMANDS,
    IPROF_TOTAL_TRANSFERS,
    IPROF_TOTAL_SUBMITTED,
    IPROF_TOTAL_SUSPECT,
    IPROF_TOTALS_BEGIN,
    IPROF_TOTALS_END,
};

enum iprof_loss {
    IPROF_LOSS_UNWRAPPED,     /* the program got this function, and we could only pass it on */
    IPROF_LOSS_UNKNOWN_BYTES, /* this function moved data, and we cannot tell how much */
};

#endif
