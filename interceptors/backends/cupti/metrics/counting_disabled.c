/* Stands in for counting.c in a build without the headers of CUPTI's range profiler. The command
 * then refuses the options. */
#include "counting.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

/* clang-format off */
void counting_start(int driver_version) {}
void counting_may_cooperate(void) {}
void counting_memory_shared(void) {}
void counting_context_ending(void) {}
void counting_choose(struct iprof_command *command, struct iprof_name *kernel, void *stream) {}
void counting_launch(const struct iprof_command *command, void *stream) {}
void counting_launched(struct iprof_command *command, bool succeeded) {}
void counting_end(struct iprof_command *command, bool succeeded) {}
/* clang-format on */
