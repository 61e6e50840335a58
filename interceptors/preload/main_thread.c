#include "main_thread.h"

#include <pthread.h>

static pthread_key_t key;
static void (*waiting)(void);
static int reasons; /* there are two, the end and the request, and the later one makes the call */

static void add_reason(void *unused)
{
    (void)unused;
    if (__atomic_add_fetch(&reasons, 1, __ATOMIC_ACQ_REL) == 2)
        waiting();
}

void iprof_at_main_threads_end(void (*function)(void))
{
    waiting = function;
    add_reason(NULL);
}

/* After a fork, too: the thread that forked is the child's main thread. */
static void watch_this_thread(void)
{
    reasons = waiting != NULL;
    pthread_setspecific(key, &key);
}

__attribute__((constructor)) static void load(void)
{
    if (!pthread_key_create(&key, add_reason)) {
        watch_this_thread();
        pthread_atfork(NULL, NULL, watch_this_thread);
    }
}
