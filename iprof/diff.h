/* --diff: what changed between two summaries. */
#ifndef IPROF_DIFF_H
#define IPROF_DIFF_H

#include "options.h"

/* Returns the exit status. */
int diff(const struct options *options);

#endif
