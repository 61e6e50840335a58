#include "buffers.h"

#include <glib.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define KIB ((uint64_t)1024)
#define MIB (1024 * KIB)

#define LEAST_RING_BYTES (256 * KIB)
#define MOST_RING_BYTES (16 * MIB) /* 50 ms of a thread that does nothing but traced calls */
#define MOST_PROCESS_BYTES (256 * MIB)
#define MOST_PACKET_BYTES (512 * KIB) /* a death inside a tracepoint can cost one packet */
#define PROCESSES_PLANNED 16

struct buffers buffers_choose(uint64_t free_bytes, uint64_t cpus, uint64_t ranks, bool must_share)
{
    uint64_t share_bytes = free_bytes / MAX(PROCESSES_PLANNED, 2 * ranks);
    uint64_t own_bytes = MIN(share_bytes, MOST_PROCESS_BYTES);
    bool are_shared = must_share || share_bytes < LEAST_RING_BYTES * cpus;
    uint64_t room_bytes = (are_shared ? MIN(free_bytes / 2, MOST_PROCESS_BYTES) : own_bytes) / cpus;
    uint64_t ring_bytes = are_shared ? LEAST_RING_BYTES / 2 : LEAST_RING_BYTES;

    while (2 * ring_bytes <= MIN(room_bytes, MOST_RING_BYTES))
        ring_bytes *= 2;

    uint64_t packet_bytes = CLAMP(ring_bytes / 4, 64 * KIB, MOST_PACKET_BYTES);

    return (struct buffers){packet_bytes, ring_bytes / packet_bytes, are_shared};
}

struct buffers buffers_here(uint64_t ranks, bool must_share)
{
    struct statvfs memory;
    uint64_t free_bytes = statvfs("/dev/shm", &memory) ? 0 : memory.f_bavail * memory.f_frsize;

    return buffers_choose(free_bytes, (uint64_t)MAX(sysconf(_SC_NPROCESSORS_CONF), 1), ranks,
                          must_share);
}
