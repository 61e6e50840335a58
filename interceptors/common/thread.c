#include "thread.h"

#include <errno.h>

#include "process.h"

__thread struct iprof_thread iprof_this_thread;

void iprof_thread_start(struct iprof_thread *thread)
{
    IPROF_OWN_SCOPE;

    iprof_process_start();
    thread->errno_at = &errno;
}

int iprof_own_scope_begin(void)
{
    iprof_own_begin(&iprof_this_thread);
    return errno;
}

void iprof_own_scope_end(const int *saved_errno)
{
    iprof_own_end(&iprof_this_thread);
    errno = *saved_errno;
}
