/* One traced run, from the empty directory to the finished trace. */
#ifndef IPROF_RECORD_COMMAND_H
#define IPROF_RECORD_COMMAND_H

#include "options.h"

/* Returns the program's exit status, and the trace's path for the caller to free. Exits if the
 * program never started. */
int record(const struct options *options, char **trace_directory);

#endif
