/* One cause of lost time at one line, and the figures that are its evidence. */
#ifndef IPROF_ADVICE_FINDING_H
#define IPROF_ADVICE_FINDING_H

#include "plugins/symbols/sites.h"

/* Counters that tell the steps of a loop from start-up and warm-up. */
struct progress {
    uint64_t work;     /* rises with any work for a device */
    uint64_t new_work; /* rises with work that its call path has not submitted before */
};

struct finding {
    struct finding_key {
        const struct rule *rule;
        const struct name *name; /* NULL if the site or the rule alone tells findings apart */
        const struct site *site;
    } key;
    const struct name *name;
    unsigned precedence; /* the index of its rule */
    unsigned traits;     /* of its call paths: enum trait */
    uint64_t count, bytes;

    int64_t time_ns;  /* the most that it could save; no other finding has any of this time */
    int64_t spent_ns; /* how long its calls or copies took */
    int64_t ceded_ns; /* what it could save too, but `ceded_to` reports */
    const struct finding *ceded_to;

    int64_t first_ns, last_ns; /* of the idle time that it has claimed */
    int64_t longest_ns;
    uint64_t steps; /* the most occurrences in a row with work between them, and none of it new */
    /* Occurrences with only old work since the one before, and those with new work. */
    uint64_t after_old_work, after_new_work;

    uint64_t repeats, uploads, percent; /* for the rule's own use */
    uint64_t blocks, multiprocessors, registers,
        local_bytes; /* of a kernel: the most in a launch */
};

#endif
