/* Memory is freed, and the same size is allocated again. */
#include "plugins/advice/rule.h"

enum { LEAST_REPEATS = 8, SIZES = 256 };

struct freed {
    const struct pool *pool;
    uint64_t size_bytes, count;
    struct ticket freeing;
};

static void changed(struct advice *advice, void *state, enum change change,
                    const struct block *block, const struct record *record)
{
    struct freed *freed =
        (struct freed *)state + mix((uintptr_t)block->pool->key.space, block->size_bytes) % SIZES;
    bool is_known = freed->pool == block->pool && freed->size_bytes == block->size_bytes;

    if (block->allocation.flags & IPROF_IS_POOLED || block->function->level >= LEAST_LABEL_LEVEL)
        return;
    if (change == CHANGE_FREED) {
        *freed = (struct freed){block->pool, block->size_bytes, is_known ? freed->count + 1 : 1,
                                advice_call_ticket(advice)};
    } else if (change == CHANGE_ALLOCATED && is_known && freed->count) {
        struct finding *finding = advice_count(advice, &repeated_allocation, record->name,
                                               block->allocation.stack, block->size_bytes);

        freed->count--;
        advice_charge(advice, finding, freed->freeing);
        advice_charge(advice, finding, advice_call_ticket(advice));
    }
}

static bool holds(const struct finding *finding)
{
    return finding->count >= LEAST_REPEATS;
}

const struct rule repeated_allocation = {
    .name = "repeated-allocation",
    .remedy = "The same size is freed and allocated again and again; keep the memory, or take it "
              "from a pool.",
    .state_size = SIZES * sizeof(struct freed),
    .is_per_process = true,
    .holds = holds,
    .changed = changed,
};
