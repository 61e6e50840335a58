/* Finds long bursts of short kernels with gaps between them. A process gets one finding, at the
 * innermost line that covers most of those gaps. */
#include "plugins/base/text.h"
#include "plugins/reports/advice/covering_line.h"
#include "plugins/reports/advice/rule.h"

enum {
    SHORT_NS = 20000,
    MAX_GAP_NS = 1000000,
    MAX_HICCUP_NS = 20000000,
    MAX_BUSY_NS = 200000, /* between two gaps of a burst */
    MIN_BURST = 32,
    MIN_LAUNCHES = 500,
    MIN_IDLE_PERCENT = 25, /* of the bursts' time */
    MIN_BUSY_PERCENT = 5,  /* that the saving is of the process's device time */
    ONE_KERNEL_PERCENT = 90,
    MAX_ENTRIES = 1 << 14, /* of each table; later paths and names are not told apart */
};

struct launch {
    const struct name *kernel;
    const struct stack *stack;
    int64_t idle_ns, busy_ns; /* of its gap, and of the work since the launch held before it */
    bool is_first_part;
};

struct sum {
    const void *key;
    uint64_t launches, gaps;
    int64_t idle_ns, run_ns;
    int64_t scattered_ns; /* idle time outside bursts */
};

struct sums {
    GHashTable *table; /* of struct sum */
    struct sum *last;  /* that was asked for */
};

struct bursts {
    struct sums kernels, paths;
    struct sum total;
    int64_t busy_ns;
    int64_t last_end_ns, last_busy_ns;  /* of the last gap, and of the work before it */
    int64_t held_end_ns, busy_since_ns; /* of the last gap that was held, and all work since */
    uint64_t length, held; /* of the current burst; and how many of those are not in the sums */
    struct launch launches[MIN_BURST];
};

static void clear(void *state)
{
    struct bursts *bursts = state;

    g_clear_pointer(&bursts->kernels.table, g_hash_table_unref);
    g_clear_pointer(&bursts->paths.table, g_hash_table_unref);
}

static struct sum *sum_of(struct sums *sums, const void *key)
{
    if (sums->last && sums->last->key == key)
        return sums->last;
    if (!sums->table)
        sums->table = g_hash_table_new_full(NULL, NULL, NULL, g_free);

    struct sum *sum = g_hash_table_lookup(sums->table, key);

    if (!sum && key && g_hash_table_size(sums->table) >= MAX_ENTRIES) {
        key = NULL;
        sum = g_hash_table_lookup(sums->table, key);
    }
    if (!sum) {
        g_hash_table_insert(sums->table, (void *)key, sum = g_new0(struct sum, 1));
        sum->key = key;
    }
    return sums->last = sum;
}

static uint64_t percent(double part, double whole)
{
    return part > 0 && whole > 0 ? (uint64_t)(100 * MIN(part / whole, 1) + 0.5) : 0;
}

static void see(struct advice *advice, void *state, const struct record *record)
{
    struct bursts *bursts = state;

    (void)advice;
    if (record->kind == RECORD_COMMAND) {
        add_time(&bursts->total.run_ns, record->duration_ns);
        add_time(&sum_of(&bursts->kernels, record->name)->run_ns, record->duration_ns);
    } else if (record->detail == IPROF_WORK_KERNEL) {
        bursts->total.launches++;
        sum_of(&bursts->kernels, record->name)->launches++;
    }
}

/* A program that launches little else than one short kernel needs no bursts to prove it. */
static bool is_only_kernel(const struct bursts *bursts, const struct sum *kernel)
{
    return percent((double)kernel->launches, (double)bursts->total.launches) >=
               ONE_KERNEL_PERCENT &&
           percent((double)kernel->run_ns, (double)bursts->total.run_ns) >= ONE_KERNEL_PERCENT &&
           (uint64_t)kernel->run_ns / kernel->launches < SHORT_NS;
}

static void add_held(struct bursts *bursts, bool is_burst)
{
    for (const struct launch *at = bursts->launches; at < bursts->launches + bursts->held; at++) {
        struct sum *sums[] = {&bursts->total, sum_of(&bursts->kernels, at->kernel),
                              sum_of(&bursts->paths, at->stack)};

        for (size_t i = 0; i < G_N_ELEMENTS(sums); i++) {
            sums[i]->gaps += is_burst && at->is_first_part;
            add_time(is_burst ? &sums[i]->idle_ns : &sums[i]->scattered_ns, at->idle_ns);
        }
        add_time(&bursts->busy_ns, is_burst ? at->busy_ns : 0);
    }
    bursts->held = 0;
}

/* Amid a burst, a longer gap at a line that launches is the scheduler's or the garbage collector's.
 * Only Python is sampled; a native gap is always blamed on the line that ends it. */
static bool is_hiccup(struct advice *advice, const struct bursts *bursts, const struct stall *stall)
{
    int64_t gap_ns = wrapping_subtract(stall->gap.end_ns, stall->gap.begin_ns);
    struct symbols *symbols = advice_symbols(advice);

    return gap_ns >= MAX_GAP_NS && gap_ns < MAX_HICCUP_NS && bursts->length >= MIN_BURST &&
           meanings_traits(advice_meanings(advice), stall->blamed) & IN_PYTHON &&
           (g_hash_table_contains(bursts->paths.table, stall->blamed) ||
            symbols_site(symbols, stall->blamed) == symbols_site(symbols, stall->stack));
}

/* Even with the host ahead, a device pauses before each kernel, unless a graph launched it. */
static void stalled(struct advice *advice, void *state, struct stall *stall)
{
    struct bursts *bursts = state;

    if (stall->gap.end_ns != bursts->last_end_ns) {
        bursts->last_busy_ns = wrapping_subtract(stall->gap.begin_ns, bursts->last_end_ns);
        bursts->last_end_ns = stall->gap.end_ns;
        add_time(&bursts->busy_since_ns, bursts->last_busy_ns);
        if (bursts->last_busy_ns > MAX_BUSY_NS || bursts->last_busy_ns < 0) {
            add_held(bursts, false);
            bursts->length = 0;
        }
    }
    if (is_hiccup(advice, bursts, stall))
        stall->left_ns = 0;
    if (!stall->is_launch || !stall->left_ns ||
        wrapping_subtract(stall->gap.end_ns, stall->gap.begin_ns) >= MAX_GAP_NS ||
        !(stall->is_host_late || bursts->last_busy_ns < SHORT_NS))
        return;

    bool is_first_part = stall->gap.end_ns != bursts->held_end_ns;

    bursts->held_end_ns = stall->gap.end_ns;
    if (is_first_part || !bursts->held) {
        bursts->launches[bursts->held++] =
            (struct launch){stall->name, stall->stack, 0,
                            bursts->length ? bursts->busy_since_ns : 0, is_first_part};
        bursts->busy_since_ns = 0;
        bursts->length += is_first_part;
    }
    add_time(&bursts->launches[bursts->held - 1].idle_ns, stall->left_ns);
    stall->left_ns = 0;
    if (bursts->length >= MIN_BURST || bursts->held == MIN_BURST)
        add_held(bursts, true);
}

static const struct sum *commonest_kernel(const struct bursts *bursts)
{
    const struct sum *best = NULL;

    FOR_EACH (const struct sum, sum, bursts->kernels.table) {
        int order = best ? COMPARE(sum->gaps, best->gaps) : 1;

        if (!order)
            order = COMPARE(sum->launches, best->launches);
        if (sum->key &&
            (order > 0 || (!order && strcmp(((const struct name *)sum->key)->text,
                                            ((const struct name *)best->key)->text) < 0)))
            best = sum;
    }
    return best;
}

static int64_t idle_time(const struct sum *sum, bool with_scattered)
{
    return wrapping_add(sum->idle_ns, with_scattered ? sum->scattered_ns : 0);
}

static struct finding *find_line(struct advice *advice, const struct bursts *bursts,
                                 const struct name *kernel, bool with_scattered)
{
    g_autoptr(GArray) paths = g_array_new(false, false, sizeof(struct weighted_path));
    unsigned traits = 0;

    FOR_EACH (const struct sum, path, bursts->paths.table) {
        struct weighted_path weighted = {meanings_lines(advice_meanings(advice), path->key),
                                         idle_time(path, with_scattered)};

        if (weighted.time_ns <= 0)
            continue;
        g_array_append_val(paths, weighted);
        traits |= meanings_traits(advice_meanings(advice), path->key);
    }

    struct weighted_line line = covering_line(paths, advice_symbols(advice));
    struct finding *finding = advice_finding_at(advice, &launch_bound, kernel, NULL, line.site);

    finding->traits |= traits;
    finding->percent =
        MAX(finding->percent,
            percent((double)line.time_ns, (double)idle_time(&bursts->total, with_scattered)));
    return finding;
}

static void finish(struct advice *advice, void *state)
{
    struct bursts *bursts = state;

    add_held(bursts, false);
    if (!bursts->paths.table)
        return;

    const struct sum *kernel = commonest_kernel(bursts), *total = &bursts->total;
    double idle_ns = (double)total->idle_ns;
    bool is_only = is_only_kernel(bursts, kernel);
    bool is_one =
        is_only || percent((double)kernel->gaps, (double)total->gaps) >= ONE_KERNEL_PERCENT;
    bool is_large = percent(idle_ns, idle_ns + (double)bursts->busy_ns) >= MIN_IDLE_PERCENT &&
                    percent(idle_ns, (double)total->run_ns) >= MIN_BUSY_PERCENT;
    uint64_t count = is_one ? kernel->launches : total->gaps;

    if (count < MIN_LAUNCHES || !(is_large || is_only) || idle_time(total, is_only) <= 0)
        return;

    struct finding *finding = find_line(advice, bursts, kernel->key, is_only);

    finding->count += count;
    finding->repeats += is_one ? count : 0;
    finding->steps = MIN_STEPS;
    add_time(&finding->time_ns, idle_time(total, is_only));
    add_time(&finding->spent_ns, is_one ? kernel->run_ns : bursts->busy_ns);
}

static char *evidence(const struct finding *finding)
{
    g_autofree char *busy = format_duration((double)finding->spent_ns / (double)finding->count);
    g_autofree char *idle = format_duration((double)finding->time_ns / (double)finding->count);
    g_autofree char *share =
        finding->percent && finding->percent < 100
            ? g_strdup_printf(" This line has %" G_GUINT64_FORMAT "%% of that idle time.",
                              finding->percent)
            : g_strdup("");

    return g_strdup_printf(
        "For each of %" G_GUINT64_FORMAT
        " launches, the device worked for %s and stood idle for %s, on average.%s",
        finding->count, busy, idle, share);
}

static const struct rule short_kernels = {
    .name = "short-kernels",
    .remedy = "Launching costs about as much as this kernel's work; give each launch more to do, "
              "fuse kernels, or use a graph.",
    .torch_remedy = "Launching costs about as much as this kernel's work; replace the loop with "
                    "one operation on a whole tensor, or use a CUDA graph (torch.cuda.graph).",
};

static const struct rule *refine(const struct finding *finding)
{
    return finding->repeats == finding->count ? &short_kernels : &launch_bound;
}

const struct rule launch_bound = {
    .name = "launch-bound",
    .remedy = "The device finishes kernels faster than the host launches them; record them once in "
              "a graph or command buffer and replay it, or fuse them.",
    .torch_remedy =
        "The device finishes kernels faster than Python launches them; use a CUDA graph "
        "(torch.compile(mode=\"reduce-overhead\") or torch.cuda.graph), or larger batches.",
    .merges_names = true,
    .state_size = sizeof(struct bursts),
    .is_per_process = true,
    .needs_every_event = true,
    .refine = refine,
    .evidence = evidence,
    .clear = clear,
    .kinds = KIND(SUBMIT) | KIND(COMMAND),
    .see = see,
    .finish = finish,
    .stalled = stalled,
};
