#include "cost.h"

#include "rule.h"

struct cost {
    unsigned references;
    int64_t time_ns; /* 0 until it is known */
    GSList *sums;
};

struct cost *cost_new(void)
{
    return cost_keep(g_new0(struct cost, 1));
}

struct cost *cost_keep(struct cost *cost)
{
    cost->references++;
    return cost;
}

void cost_drop(struct cost *cost)
{
    if (!cost || --cost->references)
        return;
    g_slist_free(cost->sums);
    g_free(cost);
}

void cost_charge(struct cost *cost, int64_t *sum_ns)
{
    if (g_slist_find(cost->sums, sum_ns))
        return;
    cost->sums = g_slist_prepend(cost->sums, sum_ns);
    add_time(sum_ns, cost->time_ns);
}

void cost_settle(struct cost *cost, int64_t time_ns)
{
    cost->time_ns = time_ns;
    for (const GSList *sum = cost->sums; sum; sum = sum->next)
        add_time(sum->data, time_ns);
}
