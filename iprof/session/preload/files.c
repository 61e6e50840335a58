/* Gives each life of a process a directory of its own, whose metadata is always up to date.
 *
 * The consumer writes a process's metadata when the process ends, so if the daemons die or the disk
 * fills, no event of a live one can be read. A switch timer on the metadata channel would write it
 * sooner, but deadlocks the consumer when processes join and leave together. However, a session
 * with a shared-memory path has the session daemon write each declaration to a file there before
 * the process may use it. Here that file is the one in the trace, and the consumer's is dropped.
 * The daemons' working directory is the trace's, and has the same tree as that path. */
#include <errno.h>
#include <fcntl.h>
#include <lttng/ust-ctl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "preload.h"

enum { MOST_PIDS = 1 << 22 };

/* The path in the trace for one below RINGS_PATH, or NULL. */
static const char *in_trace(const char *path)
{
    if (strncmp(path, RINGS_PATH, strlen(RINGS_PATH)) != 0)
        return NULL;
    path += strlen(RINGS_PATH);
    path += strspn(path, "/");
    return *path ? path : ".";
}

static bool is_metadata(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash && !strcmp(slash, "/metadata");
}

int mkdirat(int directory, const char *path, mode_t mode)
{
    const char *own = in_trace(path);

    if (!own)
        return NEXT(mkdirat)(directory, path, mode);
    return NEXT(mkdirat)(AT_FDCWD, own, mode) && errno != EEXIST ? -1 : 0;
}

int unlinkat(int directory, const char *path, int flags)
{
    return in_trace(path) ? 0 : NEXT(unlinkat)(directory, path, flags);
}

int openat(int directory, const char *path, int flags, ...)
{
    const char *own = flags & O_CREAT ? in_trace(path) : NULL;
    struct stat status;
    va_list arguments;

    va_start(arguments, flags);

    mode_t mode = va_arg(arguments, mode_t);

    va_end(arguments);
    if (own)
        return is_metadata(own) ? NEXT(openat)(AT_FDCWD, own, flags | EARLY_METADATA_FLAGS, mode)
                                : memfd_create("iprof-ring", MFD_CLOEXEC);
    if (flags & O_TRUNC && is_metadata(path) && shared_page->writes_metadata_early &&
        !fstatat(directory, path, &status, 0))
        return open("/dev/null", O_WRONLY | O_CLOEXEC);
    return NEXT(openat)(directory, path, flags, mode);
}

/* The session daemon announces itself on a page in /dev/shm, to processes that started before it.
 * Ours has none, and would die of SIGBUS if /dev/shm were full. */
int shm_open(const char *name, int flags, mode_t mode)
{
    return strstr(name, "lttng-ust-wait") ? memfd_create("iprof-wait", MFD_CLOEXEC)
                                          : NEXT(shm_open)(name, flags, mode);
}

/* A directory is called after the process's name, its number and the second, all of which an exec
 * may keep. So later lives are NAME~2, NAME~3 and so on. One thread takes all registrations. */
static void make_distinct(char *name, pid_t pid)
{
    static uint16_t lives[MOST_PIDS];
    unsigned life = ++lives[(unsigned)pid % MOST_PIDS];
    char suffix[8] = "";

    if (life > 1)
        snprintf(suffix, sizeof(suffix), "~%u", life);
    strcpy(name + strnlen(name, LTTNG_UST_ABI_PROCNAME_LEN - 1 - strlen(suffix)), // NOLINT: it fits
           suffix);
    /* Readers skip hidden directories. */
    for (char *c = name; *c; c++)
        if (*c == '/' || (*c == '.' && c == name))
            *c = '_';
}

int lttng_ust_ctl_recv_reg_msg(int socket, enum lttng_ust_ctl_socket_type *type, uint32_t *major,
                               uint32_t *minor, uint32_t *pid, uint32_t *ppid, uint32_t *uid,
                               uint32_t *gid, uint32_t *long_bits, uint32_t *alignment_8,
                               uint32_t *alignment_16, uint32_t *alignment_32,
                               uint32_t *alignment_64, uint32_t *long_alignment, int *byte_order,
                               char *name)
{
    int status = NEXT(lttng_ust_ctl_recv_reg_msg)(
        socket, type, major, minor, pid, ppid, uid, gid, long_bits, alignment_8, alignment_16,
        alignment_32, alignment_64, long_alignment, byte_order, name);

    if (status >= 0 && *type == LTTNG_UST_CTL_SOCKET_CMD)
        make_distinct(name, (pid_t)*pid);
    return status;
}
