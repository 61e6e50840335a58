/* The names and threads that records refer to. Equal ones are the same pointer, in every reader and
 * view of the process, and last as long as it does. Any thread may call these. */
#ifndef IPROF_CATALOG_H
#define IPROF_CATALOG_H

#include <stddef.h>
#include <stdint.h>

/* Of a function, a kernel or a device. `backend` is one of GLib's interned strings. */
struct name {
    const char *backend, *text;
    int level;
};

/* `run` tells apart processes of different runs that had the same number. Strings are interned. */
struct process {
    const char *run, *hostname;
    int64_t pid;
};

struct thread {
    const struct process *process;
    int64_t tid;
};

const struct name *catalog_name(const char *backend, int level, const char *text);
const struct process *catalog_process(const char *run, const char *hostname, int64_t pid);
const struct thread *catalog_thread(const struct process *process, int64_t tid);

int process_compare(const struct process *a, const struct process *b);

#endif
