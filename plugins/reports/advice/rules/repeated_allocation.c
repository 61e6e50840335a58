/* Finds memory that is freed and then allocated again with the same size. If the free flushed an
 * allocator's cache, the line to change is the free's. */
#include "plugins/reports/advice/bounded_table.h"
#include "plugins/reports/advice/rule.h"

enum { MIN_REPEATS = 8, MIN_FLUSHES = 3 };

struct free_call {
    struct cost *cost;
    const struct name *function;
    const struct stack *stack;
};

struct freed {
    struct freed_key {
        const struct pool *pool;
        uint64_t size_bytes;
    } key;
    GSList *calls; /* the frees that no allocation has followed yet, latest first */
};

KEYED_TABLE(freed)

static void free_call(void *call)
{
    cost_unref(((struct free_call *)call)->cost);
    g_free(call);
}

static void free_freed(void *freed)
{
    g_slist_free_full(((struct freed *)freed)->calls, free_call);
    g_free(freed);
}

static struct finding *count_repeat(struct advice *advice, const struct free_call *call,
                                    const struct block *block)
{
    if (!(meanings_traits(advice_meanings(advice), call->stack) & FLUSHES_CACHE))
        return advice_count(advice, &repeated_allocation, block->function, block->allocation.stack,
                            block->size_bytes);

    struct finding *finding = advice_finding(advice, &flushed_cache, call->function, call->stack);

    finding->count++;
    finding->bytes += block->size_bytes;
    return finding;
}

static void changed(struct advice *advice, void *state, enum change change,
                    const struct block *block, const struct record *record)
{
    GHashTable **sizes = state;
    struct freed_key key = {block->pool, block->size_bytes};

    if (block->allocation.flags & IPROF_IS_POOLED || block->function->level >= LEAST_LABEL_LEVEL)
        return;
    if (!*sizes)
        *sizes = freed_table(free_freed);

    struct freed *freed = g_hash_table_lookup(*sizes, &key);

    if (change == CHANGE_FREED) {
        if (!freed) {
            bounded_table_make_room(*sizes);
            freed = freed_at(*sizes, key);
        }
        struct free_call call = {cost_ref(advice_call_cost(advice)), record->name, record->stack};

        freed->calls = g_slist_prepend(freed->calls, g_memdup2(&call, sizeof(call)));
        if (meanings_traits(advice_meanings(advice), record->stack) & FLUSHES_CACHE)
            advice_recur(advice,
                         advice_finding(advice, &flushed_cache, record->name, record->stack));
    } else if (change == CHANGE_ALLOCATED && freed && freed->calls) {
        struct free_call *call = freed->calls->data;
        struct finding *finding = count_repeat(advice, call, block);

        cost_charge(call->cost, finding);
        cost_charge(advice_call_cost(advice), finding);
        free_call(call);
        freed->calls = g_slist_delete_link(freed->calls, freed->calls);
    }
}

static bool is_reportable(const struct finding *finding)
{
    return finding->count >= MIN_REPEATS;
}

const struct rule repeated_allocation = {
    .name = "repeated-allocation",
    .remedy = "The same size is freed and allocated again and again; keep the memory, or take it "
              "from a pool.",
    .torch_remedy = "PyTorch's allocator keeps giving memory back and asking for it again, as it "
                    "does while cuDNN tunes, which is harmless, and when the device is nearly "
                    "full; then use less memory, or set "
                    "PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True.",
    .counted = "Allocations of a size that was just freed",
    .state_size = sizeof(GHashTable *),
    .is_per_process = true,
    .is_reportable = is_reportable,
    .clear = bounded_table_clear,
    .changed = changed,
};

/* One flush, as between two phases of a program, is no fault. */
static bool is_repeated_flush(const struct finding *finding)
{
    return finding->steps >= MIN_FLUSHES;
}

const struct rule flushed_cache = {
    .name = "flushed-cache",
    .remedy = "This line empties an allocator's cache, and the same memory is then allocated "
              "again; take it out of the loop.",
    .torch_remedy = "torch.cuda.empty_cache() gives back memory that the next step must allocate "
                    "again, and makes no more room for tensors; take it out of the loop.",
    .counted = "Blocks that were freed here and allocated again",
    .is_reportable = is_repeated_flush,
};
