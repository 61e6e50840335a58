/* Makes the ring buffers in anonymous memory, page by page as they are used, and within a budget.
 *
 * LTTng would make them in /dev/shm, which the program may need, and fill them with zeroes, which
 * takes longer than a short process lives. The consumer passes empty files to liblttng-ust-ctl,
 * which sizes each, writes the zeroes and maps it with MAP_POPULATE. */
#include <fcntl.h>
#include <lttng/ust-ctl.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "preload.h"

enum { METADATA_PACKET_BYTES = 32 * 1024 };

struct charge {
    const void *channel;
    uint64_t size_bytes;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* a leaf, for the next two */
static void *charges;
static uint64_t used_bytes;

static __thread const int *sparse_fds; /* of the channel that this thread is making */
static __thread int sparse_count;

bool is_sparse_ring(int fd)
{
    for (int i = 0; i < sparse_count; i++)
        if (sparse_fds[i] == fd)
            return true;
    return false;
}

void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    return NEXT(mmap)(address, size, protection, is_sparse_ring(fd) ? flags & ~MAP_POPULATE : flags,
                      fd, offset);
}

static bool make_anonymous(int fd)
{
    int memory = memfd_create("iprof-ring", MFD_CLOEXEC);
    bool is_made = memory >= 0 && dup3(memory, fd, O_CLOEXEC) >= 0;

    if (memory >= 0)
        close(memory);
    return is_made;
}

static int compare_charges(const void *left, const void *right)
{
    uintptr_t a = (uintptr_t)((const struct charge *)left)->channel,
              b = (uintptr_t)((const struct charge *)right)->channel;

    return (a > b) - (a < b);
}

static void add_charge(const void *channel, uint64_t size_bytes)
{
    struct charge *charge = malloc(sizeof(*charge));

    if (!charge)
        return;
    *charge = (struct charge){channel, size_bytes};
    pthread_mutex_lock(&lock);
    if (tsearch(charge, &charges, compare_charges))
        __atomic_store_n(&used_bytes, used_bytes + size_bytes, __ATOMIC_RELAXED);
    pthread_mutex_unlock(&lock);
}

struct lttng_ust_ctl_consumer_channel *lttng_ust_ctl_create_channel(
    struct lttng_ust_ctl_consumer_channel_attr *attributes, const int *fds, int count)
{
    /* A process's metadata then passes in one packet, while the next process waits to join. */
    if (attributes->type == LTTNG_UST_ABI_CHAN_METADATA && shared_page->writes_metadata_early)
        attributes->subbuf_size = METADATA_PACKET_BYTES;
    /* A process learns its buffers' layout from the buffers themselves. */
    if (shared_page->ring_budget_bytes)
        attributes->num_subbuf = packets_within(
            shared_page->ring_budget_bytes, __atomic_load_n(&used_bytes, __ATOMIC_RELAXED),
            attributes->num_subbuf, attributes->subbuf_size, (uint64_t)count);
    sparse_fds = fds;
    while (sparse_count < count && make_anonymous(fds[sparse_count]))
        sparse_count++;

    struct lttng_ust_ctl_consumer_channel *channel =
        NEXT(lttng_ust_ctl_create_channel)(attributes, fds, count);

    sparse_count = 0;
    if (channel)
        add_charge(channel, attributes->num_subbuf * attributes->subbuf_size * (uint64_t)count);
    return channel;
}

void lttng_ust_ctl_destroy_channel(struct lttng_ust_ctl_consumer_channel *channel)
{
    pthread_mutex_lock(&lock);

    struct charge **found = tfind(&(struct charge){channel, 0}, &charges, compare_charges);
    struct charge *charge = found ? *found : NULL;

    if (charge) {
        __atomic_store_n(&used_bytes, used_bytes - charge->size_bytes, __ATOMIC_RELAXED);
        tdelete(charge, &charges, compare_charges);
    }
    pthread_mutex_unlock(&lock);
    free(charge);
    NEXT(lttng_ust_ctl_destroy_channel)(channel);
}
