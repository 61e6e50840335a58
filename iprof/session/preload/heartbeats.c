/* Gives each of the daemons' event loops a heartbeat, which the guardian watches.
 *
 * A thread with an event loop keeps returning to an epoll_wait or poll without a timeout. These
 * wrappers wait for a second at a time, and send a heartbeat in between. So the heartbeats stop
 * whatever blocks the thread: a lock, a loop, a file system, a debugger, a signal or its own death.
 * The thread that admits processes waits on a futex instead, and is known by its name.
 *
 * Checked on LTTng-tools 2.13.9 and 2.16.0. Guard: version_check.c. A thread that never makes such
 * a call is not watched. */
#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "preload.h"

static struct shared_page unshared;
struct shared_page *shared_page = &unshared;

static __thread struct heartbeat *own;

__attribute__((constructor)) static void map_page(void)
{
    const char *path = getenv(SHARED_PAGE_VARIABLE);
    int fd = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    struct shared_page *page =
        mmap(NULL, sizeof(*shared_page), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

    /* The guardian takes any heartbeat to mean that the session daemon has this library. So a
     * relay, which starts later, must not send the first. */
    if (page != MAP_FAILED && (!is_daemon("relayd") || page->heartbeat_count))
        shared_page = page;
    if (fd >= 0)
        close(fd);
}

void send_heartbeat(void)
{
    if (own)
        __atomic_add_fetch(&own->beats, 1, __ATOMIC_RELEASE);
}

static void register_thread(void)
{
    if (own)
        return;

    uint32_t index = __atomic_fetch_add(&shared_page->heartbeat_count, 1, __ATOMIC_RELAXED);

    own = index < MOST_HEARTBEATS ? &shared_page->heartbeats[index] : unshared.heartbeats;
    own->daemon = is_daemon("consumerd") ? DAEMON_CONSUMER
                  : is_daemon("relayd")  ? DAEMON_RELAY
                                         : DAEMON_SESSION;
}

/* The value of `call`, in which `slice_ms` is its timeout. */
#define WAIT(timeout_ms, call)                                                   \
    ({                                                                           \
        int slice_ms = timeout_ms < 0 ? HEARTBEAT_PERIOD_MS : timeout_ms, ready; \
                                                                                 \
        flush_metadata();                                                        \
        if (timeout_ms < 0)                                                      \
            register_thread(), send_heartbeat();                                 \
        do {                                                                     \
            if (timeout_ms < 0)                                                  \
                between_polls();                                                 \
            ready = call;                                                        \
            send_heartbeat();                                                    \
        } while (!ready && timeout_ms < 0);                                      \
        ready;                                                                   \
    })

int epoll_wait(int epoll, struct epoll_event *events, int capacity, int timeout_ms)
{
    return WAIT(timeout_ms, NEXT(epoll_wait)(epoll, events, capacity, slice_ms));
}

int poll(struct pollfd *fds, nfds_t count, int timeout_ms)
{
    return WAIT(timeout_ms, NEXT(poll)(fds, count, slice_ms));
}

static bool admits_processes(void)
{
    char name[16] = "";

    return !prctl(PR_GET_NAME, name) && !strcmp(name, "UST registratio");
}

/* Like glibc's, it takes six arguments however many there are. */
long syscall(long number, ...)
{
    static const struct timespec period = {HEARTBEAT_PERIOD_MS / 1000};
    va_list list;
    long word[6];

    va_start(list, number);
    for (size_t i = 0; i < 6; i++)
        word[i] = va_arg(list, long);
    va_end(list);
    if (number != SYS_futex || (int)word[1] != FUTEX_WAIT || word[3] || !admits_processes())
        return NEXT(syscall)(number, word[0], word[1], word[2], word[3], word[4], word[5]);

    long result;

    register_thread();
    do {
        send_heartbeat();
        result = NEXT(syscall)(number, word[0], word[1], word[2], &period, NULL, 0);
    } while (result < 0 && errno == ETIMEDOUT);
    return result;
}
