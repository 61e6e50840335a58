/* Sizes LTTng's ring buffers, of which there is one for each CPU, from the room in /dev/shm. */
#ifndef IPROF_BUFFERS_H
#define IPROF_BUFFERS_H

#include <stdbool.h>
#include <stdint.h>

struct buffers {
    uint64_t packet_bytes, packet_count;
    bool are_shared; /* by all processes, rather than each having its own */
};

struct buffers buffers_choose(uint64_t free_bytes, uint64_t cpus, uint64_t ranks, bool must_share);

/* For this machine, now. */
struct buffers buffers_here(uint64_t ranks, bool must_share);

#endif
