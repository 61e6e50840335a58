#include "own_threads.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define TASKS "/proc/self/task"
#define SUFFIX "-ust" /* of the names that LTTng gives its threads */

enum { PERIOD_NS = 20000000 };

bool iprof_start_thread(void *(*function)(void *))
{
    sigset_t all, programs;
    pthread_t thread;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &programs);

    bool has_started = !pthread_create(&thread, NULL, function, NULL);

    pthread_sigmask(SIG_SETMASK, &programs, NULL);
    if (has_started) {
        pthread_setname_np(thread, "iprof" SUFFIX);
        pthread_detach(thread);
    }
    return has_started;
}

static bool is_own(const char *task)
{
    char path[sizeof(TASKS "//comm") + NAME_MAX], name[32] = "";

    snprintf(path, sizeof(path), TASKS "/%s/comm", task);

    int fd = *task == '.' ? -1 : open(path, O_RDONLY | O_CLOEXEC);
    bool is_so = fd >= 0 && read(fd, name, sizeof(name) - 1) > 0 && strstr(name, SUFFIX "\n");

    if (fd >= 0)
        close(fd);
    return is_so;
}

static nlink_t count_own(void)
{
    DIR *tasks = opendir(TASKS);
    nlink_t count = 0;

    for (struct dirent *task; tasks && (task = readdir(tasks));)
        count += is_own(task->d_name);
    if (tasks)
        closedir(tasks);
    return count;
}

static bool has_main_thread_ended(void)
{
    char status[256] = "";
    int fd = open("/proc/self/stat", O_RDONLY | O_CLOEXEC);
    const char *state =
        fd >= 0 && read(fd, status, sizeof(status) - 1) > 0 ? strrchr(status, ')') : NULL;

    if (fd >= 0)
        close(fd);
    return state && state[2] == 'Z';
}

/* A listing may miss a thread that hands over to a new one; the count of links cannot. Besides our
 * threads it has the directory's own two links, and the ended main thread. */
static bool are_only_own_left(void)
{
    nlink_t own = count_own();
    struct stat tasks;

    return !stat(TASKS, &tasks) && tasks.st_nlink == own + 3 && count_own() == own;
}

static void *await_last_thread(void *unused)
{
    (void)unused;
    /* The main thread may still be in its keys' destructors. */
    while (!has_main_thread_ended() || !are_only_own_left())
        nanosleep(&(struct timespec){.tv_nsec = PERIOD_NS}, NULL);
    exit(0);
}

void iprof_exit_with_last_thread(void)
{
    iprof_start_thread(await_last_thread);
}
