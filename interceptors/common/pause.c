#include "pause.h"

#include "thread.h"
#include "tracepoints/neutral.h"

void iprof_set_paused(bool is_paused)
{
    if (__atomic_exchange_n(&iprof_settings.is_paused, is_paused, __ATOMIC_RELAXED) != is_paused)
        IPROF_EMIT(iprof_thread(), lttng_ust_iprof, pause, is_paused);
}

void iprof_profiler_switched(int is_on)
{
    if (iprof_wants(IPROF_PAUSED))
        iprof_set_paused(!is_on);
}
