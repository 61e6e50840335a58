#include "daemon.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "descriptors.h"
#include "identity.h"
#include "iprof/bundle.h"
#include "iprof/message.h"
#include "plugins/read/find.h"

enum { START_PATIENCE_S = 30, STALL_PATIENCE_S = 5, LEAST_FREE_BYTES = 64 * 1024 };

static char *log_path(const struct session *session)
{
    return g_build_filename(session->home, "log", NULL);
}

void daemon_execute(const struct session *session, const char *path, char *const *argv)
{
    g_autofree char *log = log_path(session);
    int fd = open(log, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0600);
    sigset_t none;

    if (!is_debugging)
        dup2(fd, STDERR_FILENO);
    setpgid(0, session->daemon);
    raise_descriptor_limit();
    umask(077);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGTERM, SIG_DFL);
    /* A write beyond the limit on file sizes then fails as one to a full disk does. */
    signal(SIGXFSZ, SIG_IGN);
    path = bundle_prepare_daemon(path);
    /* Entered while we still may: the daemons' user may have no way through its parents. */
    if (chdir(session->ctf_directory) || !become_daemons_user() ||
        prctl(PR_SET_PDEATHSIG, SIGTERM)) {
        fprintf(stderr, "cannot run it as another user than root: %s\n", strerror(errno));
        _exit(1);
    }
    execv(path, argv);
    fprintf(stderr, "cannot run %s: %s\n", path, strerror(errno));
    _exit(1);
}

/* The last line, since the first is its complaint about the port. */
static char *last_log_line(const struct session *session)
{
    g_autofree char *path = log_path(session);
    g_autofree char *text = NULL;

    if (!g_file_get_contents(path, &text, NULL, NULL) || !*text)
        return g_strdup("it gave no reason");

    const char *newline = strrchr(g_strchomp(text), '\n');

    return g_strdup_printf("%.200s", newline ? newline + 1 : text);
}

char *daemon_start(struct session *session)
{
    /* It cannot be told to open no port for Java and Python agents, but it can be given one that
     * it may not have, and leave the usual ones to other daemons. Nor does it load the user's
     * sessions. */
    char *const argv[] = {"lttng-sessiond",     "--no-kernel",           "--sig-parent",
                          "--agent-tcp-port=1", "--load=/proc/self/cwd", NULL};
    sigset_t awaited;

    sigemptyset(&awaited);
    sigaddset(&awaited, SIGUSR1);
    sigaddset(&awaited, SIGCHLD);
    sigprocmask(SIG_BLOCK, &awaited, NULL);
    accept_daemons_signals(true);
    session->daemon = fork();
    if (!session->daemon)
        daemon_execute(session, session->daemon_path, argv);

    bool is_ready =
        session->daemon > 0 &&
        sigtimedwait(&awaited, NULL, &(struct timespec){START_PATIENCE_S, 0}) == SIGUSR1;

    accept_daemons_signals(false);
    if (is_ready)
        return NULL;

    g_autofree char *reason = last_log_line(session);

    return g_strdup_printf(
        "lttng-sessiond did not start (%s); check that lttng-tools works, or use --debug", reason);
}

/* A graceful exit takes LTTng over a second, and the trace is on disk by now. */
void daemon_kill(const struct session *session)
{
    if (session->daemon <= 0)
        return;
    kill(-session->daemon, SIGKILL);
    /* One that is stuck in a dead file system must not hold us. */
    for (int i = 0; i < 1000 && waitpid(-session->daemon, NULL, WNOHANG) >= 0; i++)
        g_usleep(500);
}

static char *read_proc(pid_t pid, const char *thread, const char *name)
{
    g_autofree char *path = thread ? g_strdup_printf("/proc/%d/task/%s/%s", pid, thread, name)
                                   : g_strdup_printf("/proc/%d/%s", pid, name);
    char *text = NULL;

    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

static GPtrArray *list_threads(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/task", pid);
    GPtrArray *threads = list_directory(path);

    return threads ? threads : g_ptr_array_new();
}

/* Whether any of the process's threads is in one of these states. */
static bool is_in_state(pid_t pid, const char *states)
{
    g_autoptr(GPtrArray) threads = list_threads(pid);

    for (guint i = 0; i < threads->len; i++) {
        g_autofree char *status = read_proc(pid, threads->pdata[i], "stat");
        const char *name_end = strrchr(status, ')');

        if (name_end && name_end[1] && name_end[2] && strchr(states, name_end[2]))
            return true;
    }
    return false;
}

static pid_t find_consumer(pid_t daemon)
{
    g_autoptr(GPtrArray) threads = list_threads(daemon);

    for (guint i = 0; i < threads->len; i++) {
        g_autofree char *list = read_proc(daemon, threads->pdata[i], "children");
        g_auto(GStrv) children = g_strsplit(g_strstrip(list), " ", -1);

        for (char **child = children; *child; child++) {
            pid_t pid = (pid_t)g_ascii_strtoll(*child, NULL, 10);
            g_autofree char *name = read_proc(pid, NULL, "comm");

            if (g_str_has_prefix(name, "lttng-consumerd"))
                return pid;
        }
    }
    return 0;
}

static bool is_stalled(const struct session *session, struct health *health)
{
    g_autofree char *counters = read_proc(health->consumer, NULL, "io");
    const char *written = strstr(counters, "wchar:");
    guint64 written_bytes = written ? g_ascii_strtoull(written + strlen("wchar:"), NULL, 10) : 0;
    gint64 now_us = g_get_monotonic_time();

    if (written_bytes != health->written_bytes || !health->stuck_since_us ||
        !(is_in_state(health->consumer, "DTt") || is_in_state(session->daemon, "DTt")))
        health->stuck_since_us = now_us;
    health->written_bytes = written_bytes;
    return now_us - health->stuck_since_us > STALL_PATIENCE_S * G_TIME_SPAN_SECOND;
}

const char *daemon_check(const struct session *session, struct health *health)
{
    struct statvfs disk;

    if (!statvfs(session->ctf_directory, &disk) && disk.f_blocks &&
        disk.f_bavail * disk.f_frsize < LEAST_FREE_BYTES)
        return "the disk filled up, which ended the recording early";
    if (!is_in_state(session->daemon, "RSDTt"))
        return "LTTng's session daemon died, which ended the recording early";
    if (!health->consumer)
        health->consumer = find_consumer(session->daemon);
    if (health->consumer && !is_in_state(health->consumer, "RSDTt"))
        return "LTTng's consumer daemon died, which ended the recording early";
    if (session->relay && !is_in_state(session->relay, "RSDTt"))
        return "LTTng's relay daemon died, which ended the recording early";
    if (is_stalled(session, health))
        return "LTTng was stuck for 5 s, so the recording was ended rather than hold the program";
    return NULL;
}
