#include "warm_up.h"

enum { LEAST_GAP_NS = 1000000, LEAST_IDLE_NS = 500000000 };

#define LEAST_SHARE_OF_RUN 0.2
#define LEAST_LEAD 0.5

static bool is_above(const struct warm_up *middle, const struct warm_up *first,
                     const struct warm_up *last)
{
    return (double)(middle->idle_ns - first->idle_ns) * (double)(last->busy_ns - first->busy_ns) >
           (double)(last->idle_ns - first->idle_ns) * (double)(middle->busy_ns - first->busy_ns);
}

void warm_ups_observe(const struct idle_gap *gap, void *data)
{
    static const struct warm_up origin;
    struct warm_ups *all = data;

    if (wrapping_subtract(gap->end_ns, gap->begin_ns) < LEAST_GAP_NS ||
        (all->device && all->device != gap->device))
        return;

    struct warm_up new = {gap->end_ns, gap->device->busy_ns, gap->device->idle_ns};

    all->device = gap->device;
    while (all->count && !is_above(&all->corners[all->count - 1],
                                   all->count > 1 ? &all->corners[all->count - 2] : &origin, &new))
        all->count--;
    /* With no room, the newest corner moves on. */
    all->count = MIN(all->count, MOST_WARM_UPS - 1);
    all->corners[all->count++] = new;
}

const struct warm_up *warm_ups_choose(const struct warm_ups *all)
{
    const struct warm_up *best = NULL;
    double best_lead = LEAST_LEAD;

    for (const struct warm_up *each = all->corners; each < all->corners + all->count; each++) {
        double idle_ns = (double)all->device->idle_ns, busy_ns = (double)all->device->busy_ns;
        double lead = (double)each->idle_ns / idle_ns - (double)each->busy_ns / MAX(busy_ns, 1);

        if (lead >= best_lead && each->idle_ns >= LEAST_IDLE_NS &&
            (double)each->idle_ns >= LEAST_SHARE_OF_RUN * (busy_ns + idle_ns))
            best = each, best_lead = lead;
    }
    return best;
}
