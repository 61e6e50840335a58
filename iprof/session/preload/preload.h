/* The library that iprof preloads into its private LTTng daemons, which are otherwise stock. Each
 * file names the private details that it relies on; all were checked on LTTng-tools 2.13.9. A
 * function that the daemons do not call as expected changes nothing. */
#ifndef IPROF_DAEMON_PRELOAD_H
#define IPROF_DAEMON_PRELOAD_H

#include <dlfcn.h>

#include "shared_page.h"

/* The function that `name` would be without this library. */
#define NEXT(name)                                                              \
    ({                                                                          \
        static __typeof__(name) *next;                                          \
                                                                                \
        if (!__atomic_load_n(&next, __ATOMIC_RELAXED))                          \
            __atomic_store_n(&next, dlsym(RTLD_NEXT, #name), __ATOMIC_RELAXED); \
        next;                                                                   \
    })

/* files.c opens a process's metadata with these, and writes.c knows it by them. */
#define EARLY_METADATA_FLAGS (O_APPEND | O_NONBLOCK)

#pragma GCC visibility push(hidden)

/* Never NULL. */
extern struct shared_page *shared_page;

/* Tells the guardian that this thread is not stuck. */
void beat(void);

/* Whether this thread is making a ring in that file, which needs no zeroes written. */
bool is_sparse_ring(int fd);

#pragma GCC visibility pop

#endif
