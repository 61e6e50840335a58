/* The same code is built again, with the same options, for the same context. */
#include "plugins/advice/rule.h"

enum { BUILDS = 1024 };

static void see(struct advice *advice, void *state, const struct record *record)
{
    uint64_t *built = (uint64_t *)state + record->hash % BUILDS;

    if (*built == record->hash)
        advice_charge(advice_count(advice, &repeated_build, record->name, record->stack, 0),
                      advice_call_cost(advice));
    *built = record->hash;
}

const struct rule repeated_build = {
    .name = "repeated-build",
    .remedy = "This code was built before; keep the program or module, and use it again.",
    .state_size = BUILDS * sizeof(uint64_t),
    .is_per_process = true,
    .kinds = KIND(BUILD),
    .see = see,
};
