/* The same unpinned host memory is used for large transfers again and again. Pinning it for one
 * would cost more than it saves. */
#include "plugins/advice/rule.h"

enum { LARGE_BYTES = 1 << 20, LEAST_REPEATS = 3, ADDRESSES = 64 };

static void moved(struct advice *advice, void *state, const struct movement *m)
{
    uint64_t *seen = (uint64_t *)state + mix(0, m->now.host) % ADDRESSES;

    if (!m->is_pageable || m->now.size_bytes < LARGE_BYTES)
        return;

    struct finding *finding =
        advice_count(advice, &pageable_transfer, m->now.function, m->now.stack, m->now.size_bytes);

    advice_charge(finding, m->now.cost);
    finding->repeats += *seen == m->now.host;
    *seen = m->now.host;
}

static bool holds(const struct finding *finding)
{
    return finding->repeats >= LEAST_REPEATS;
}

const struct rule pageable_transfer = {
    .name = "pageable-transfer",
    .remedy = "The runtime copies pageable memory twice; allocate or register this host buffer as "
              "pinned.",
    .state_size = ADDRESSES * sizeof(uint64_t),
    .is_per_process = true,
    .needs_every_event = true,
    .holds = holds,
    .moved = moved,
};
