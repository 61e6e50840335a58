/* Which rank of which job this process is, as its launcher says. */
#ifndef IPROF_JOB_IDENTITY_H
#define IPROF_JOB_IDENTITY_H

#include <stdbool.h>

struct job {
    int rank;             /* 0 outside a job */
    int size, local_size; /* 0 or less if the launcher does not say */
    char id[17];          /* the same for all its ranks; empty if there are no others to meet */
};

struct job job_identify(void);

#endif
