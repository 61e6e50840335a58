/* Shows saved traces as the options ask. */
#ifndef IPROF_ANALYSIS_H
#define IPROF_ANALYSIS_H

#include "options.h"

/* Exits if the analysis could not be written where it should go. */
void analysis_check_output(const struct options *options);

/* `paths` ends with NULL. Says what went wrong, if it returns false. */
bool analyse(const struct options *options, char *const *paths);

#endif
