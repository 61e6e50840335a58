/* Shortens the session daemon's wait for a traced process that is stopped or gone.
 *
 * The session daemon serves one process at a time. It would wait as long for a stopped or dead
 * process as for one that is short of CPU, and hold up all others. It waits in recvmsg, on a
 * blocking socket with a receive timeout, and treats EAGAIN as that timeout.
 *
 * Checked on LTTng-tools 2.13.9 and 2.16.0. Guard: version_check.c. A socket without a receive
 * timeout or a known peer process waits as usual. */
#include <errno.h>
#include <fcntl.h>
#include <lttng/ust-ctl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "interceptors/base/procfs.h"
#include "preload.h"

enum { POLL_PERIOD_MS = 50, STOPPED_TIMEOUT_MS = 2000 };

/* A process can be gone while its child holds the socket open. */
static bool can_reply(pid_t pid, long waited_ms)
{
    char path[64], status[512];
    long threads = 0;
    char state = 'R';

    snprintf(path, sizeof(path), "/proc/%d/stat", pid);
    if (!iprof_read_start(path, status, sizeof(status)))
        return !kill(pid, 0) || errno != ESRCH;

    const char *name_end = strrchr(status, ')');

    /* NOLINTNEXTLINE(cert-err34-c): the kernel wrote it */
    if (name_end && sscanf(name_end,
                           ") %c %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s "
                           "%*s %*s %ld",
                           &state, &threads) != 2)
        return true;
    if (state == 'T' || state == 't')
        return waited_ms < STOPPED_TIMEOUT_MS &&
               !__atomic_load_n(&shared_page->is_ending, __ATOMIC_RELAXED);
    return state != 'Z' || threads > 1;
}

/* How long the daemon would wait for the peer; 0 if the peer is not a traced process. Only the
 * sockets of traced processes have a timeout. */
static long socket_timeout_ms(int fd, pid_t *pid)
{
    struct timeval timeout;
    struct ucred peer;

    if (getsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, &(socklen_t){sizeof(timeout)}) ||
        !timeout.tv_sec || fcntl(fd, F_GETFL) & O_NONBLOCK ||
        getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof(peer)}) || peer.pid <= 0)
        return 0;
    *pid = peer.pid;
    return timeout.tv_sec * 1000;
}

static bool wait_for_reply(int fd)
{
    pid_t pid = 0;
    long timeout_ms = socket_timeout_ms(fd, &pid);

    for (long waited_ms = POLL_PERIOD_MS;
         timeout_ms && !poll(&(struct pollfd){fd, POLLIN, 0}, 1, POLL_PERIOD_MS);
         waited_ms += POLL_PERIOD_MS) {
        /* The threads that wait for this one are not stuck either. */
        __atomic_add_fetch(&shared_page->progress, 1, __ATOMIC_RELAXED);
        if (waited_ms >= timeout_ms || !can_reply(pid, waited_ms))
            return false;
    }
    return true;
}

/* After a timeout here, 2.16 never sends the consumer that process's metadata, and the consumer
 * says for ever that data is pending. A process that does not answer is as good as stopped. */
int lttng_ust_ctl_stop_session(int socket, int handle)
{
    int status = NEXT(lttng_ust_ctl_stop_session)(socket, handle);

    return status == -EAGAIN ? 0 : status;
}

ssize_t recvmsg(int fd, struct msghdr *message, int flags)
{
    bool is_plain = !(flags & (MSG_DONTWAIT | MSG_WAITALL));
    ssize_t done = NEXT(recvmsg)(fd, message, is_plain ? flags | MSG_DONTWAIT : flags);

    if (is_plain && done < 0 && errno == EAGAIN) {
        if (wait_for_reply(fd))
            done = NEXT(recvmsg)(fd, message, flags);
        else
            errno = EAGAIN;
    }
    send_heartbeat();
    return done;
}
