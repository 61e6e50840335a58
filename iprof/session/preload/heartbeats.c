/* Gives each of the daemons' serving threads a heartbeat.
 *
 * A thread that serves comes back to an epoll_wait or poll without a timeout. Here it waits for a
 * second at a time, and beats in between. So the beats stop whatever holds the thread up: a lock, a
 * loop, a file system, a debugger, a signal or its own death. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <unistd.h>

#include "preload.h"

static struct shared_page unshared;
struct shared_page *shared_page = &unshared;

static __thread struct heartbeat *own;

__attribute__((constructor)) static void map_page(void)
{
    const char *path = getenv(SHARED_PAGE_VARIABLE);
    int fd = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    void *page = mmap(NULL, sizeof(*shared_page), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

    if (page != MAP_FAILED)
        shared_page = page;
    if (fd >= 0)
        close(fd);
}

void beat(void)
{
    if (own)
        __atomic_add_fetch(&own->beats, 1, __ATOMIC_RELEASE);
}

static void enrol(void)
{
    const char *name = program_invocation_short_name;

    if (own)
        return;

    uint32_t index = __atomic_fetch_add(&shared_page->heartbeat_count, 1, __ATOMIC_RELAXED);

    own = index < MOST_HEARTBEATS ? &shared_page->heartbeats[index] : unshared.heartbeats;
    own->daemon = strstr(name, "consumerd") ? DAEMON_CONSUMER
                  : strstr(name, "relayd")  ? DAEMON_RELAY
                                            : DAEMON_SESSION;
}

/* The value of `call`, in which `slice_ms` is its timeout. */
#define WAIT(timeout_ms, call)                                                   \
    ({                                                                           \
        int slice_ms = timeout_ms < 0 ? HEARTBEAT_PERIOD_MS : timeout_ms, ready; \
                                                                                 \
        if (timeout_ms < 0)                                                      \
            enrol(), beat();                                                     \
        do {                                                                     \
            ready = call;                                                        \
            beat();                                                              \
        } while (!ready && timeout_ms < 0);                                      \
        ready;                                                                   \
    })

int epoll_wait(int epoll, struct epoll_event *events, int room, int timeout_ms)
{
    return WAIT(timeout_ms, NEXT(epoll_wait)(epoll, events, room, slice_ms));
}

int poll(struct pollfd *fds, nfds_t count, int timeout_ms)
{
    return WAIT(timeout_ms, NEXT(poll)(fds, count, slice_ms));
}
