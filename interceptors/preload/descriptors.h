/* Keeps a program that closes every descriptor from closing LTTng's, which would cut it off from
 * the session and make LTTng abort it at exit. */
#ifndef IPROF_PRELOAD_DESCRIPTORS_H
#define IPROF_PRELOAD_DESCRIPTORS_H

#include <stdbool.h>

/* Until this is called, the library only passes calls on. It is NULL unless that is preloaded. */
__attribute__((weak)) void iprof_guard_descriptors(bool (*is_guarded)(int fd));

#endif
