/* How long work takes on the test drivers. Each is a whole number of ticks of every test timer. */
#ifndef TESTS_DURATIONS_H
#define TESTS_DURATIONS_H

#include <stdint.h>

#define KERNEL_NS(blocks) (1250 * (uint64_t)(blocks))
#define COPY_NS(bytes) (1250 * (1 + (uint64_t)(bytes) / 1000))

#endif
