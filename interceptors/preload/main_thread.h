/* Tells a library, whenever and on whichever thread it is loaded, that the main thread has ended
 * while the process goes on, as after pthread_exit. */
#ifndef IPROF_PRELOAD_MAIN_THREAD_H
#define IPROF_PRELOAD_MAIN_THREAD_H

/* Calls it at once if that has happened already. It is NULL unless that library is preloaded. */
__attribute__((weak)) void iprof_at_main_threads_end(void (*function)(void));

#endif
