/* The daemons' writes. They are a sign of progress, and those to a metadata file are gathered.
 *
 * The session daemon writes a declaration in some twenty pieces, and then sends the message that
 * lets the process go on. One write just before that message is faster, above all on a network
 * file system, and a daemon that is killed leaves no half of a declaration. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "preload.h"

static __thread struct {
    int fd;
    size_t size;
    char bytes[8192];
} gathered;

static ssize_t write_now(int fd, const void *data, size_t size)
{
    ssize_t done = NEXT(write)(fd, data, size);

    if (done < 0 && errno == EFBIG)
        __atomic_store_n(&shared_page->has_hit_file_limit, true, __ATOMIC_RELAXED);
    beat();
    /* Not the few bytes with which the threads wake each other. */
    if (done > (ssize_t)(2 * sizeof(void *)))
        __atomic_add_fetch(&shared_page->progress, 1, __ATOMIC_RELAXED);
    return done;
}

/* A failure leaves the metadata cut short, which a reader reports. */
static void flush(void)
{
    if (gathered.size)
        write_now(gathered.fd, gathered.bytes, gathered.size);
    gathered.size = 0;
}

static bool is_early_metadata(int fd)
{
    int flags = fd > STDERR_FILENO ? fcntl(fd, F_GETFL) : -1;

    return flags >= 0 && (flags & EARLY_METADATA_FLAGS) == EARLY_METADATA_FLAGS;
}

ssize_t write(int fd, const void *data, size_t size)
{
    if (is_sparse_ring(fd))
        return (ssize_t)size;
    if (gathered.fd != fd || gathered.size + size > sizeof(gathered.bytes))
        flush();
    if (!gathered.size && (size > sizeof(gathered.bytes) || !is_early_metadata(fd)))
        return write_now(fd, data, size);
    gathered.fd = fd;
    memcpy(gathered.bytes + gathered.size, data, size);
    gathered.size += size;
    return (ssize_t)size;
}

ssize_t sendmsg(int fd, const struct msghdr *message, int flags)
{
    flush();
    return NEXT(sendmsg)(fd, message, flags);
}

int close(int fd)
{
    flush();
    return NEXT(close)(fd);
}
