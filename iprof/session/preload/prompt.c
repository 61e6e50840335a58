/* Preloaded into iprof's private LTTng daemons. Having asked one of its threads to write metadata,
 * the consumer looks whether it has every 200 ms; it is done within one. Each process's exit, and
 * so the start of the next, waits for that. Here it looks sooner. Without this, they only take
 * longer. */
#include <time.h>
#include <unistd.h>

enum { CONSUMERS_PERIOD_US = 200000, OUR_PERIOD_US = 1000 };

int usleep(useconds_t span_us)
{
    if (span_us == CONSUMERS_PERIOD_US)
        span_us = OUR_PERIOD_US;
    return nanosleep(&(struct timespec){span_us / 1000000, span_us % 1000000 * 1000L}, NULL);
}
