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

#pragma GCC visibility push(hidden)

/* Never NULL. */
extern struct shared_page *shared_page;

/* Tells the guardian that this thread is not stuck. */
void beat(void);

#pragma GCC visibility pop

#endif
