/* Finds a start in which the device was mostly idle, as it is while a framework imports, compiles
 * or tunes. Such a start can hide that the rest of the run keeps the device busy. */
#ifndef IPROF_OVERVIEW_WARM_UP_H
#define IPROF_OVERVIEW_WARM_UP_H

#include "plugins/reports/idle/idle.h"

/* A device's totals at the end of a gap. */
struct warm_up {
    int64_t end_ns;
    uint64_t busy_ns, idle_ns;
};

enum { MOST_WARM_UPS = 256 };

/* Of the first device that had a long gap: the corners of the upper convex hull of its idle time
 * over its busy time. The best end lies on it, whatever the totals turn out to be. */
struct warm_ups {
    const struct device_use *device;
    struct warm_up corners[MOST_WARM_UPS];
    size_t count;
};

idle_observer warm_ups_observe;

/* The end at which the share of all idle time most exceeds the share of all busy time; or NULL if
 * that start does not change the picture of the run. */
const struct warm_up *warm_ups_choose(const struct warm_ups *all);

#endif
