/* Finds kernels with too few blocks for the device's multiprocessors, while no other kernel runs.
 */
#include "plugins/base/text.h"
#include "plugins/reports/advice/rule.h"

/* A shorter kernel is bound by latency, whatever its grid. */
enum { MIN_DURATION_NS = 20000, MAX_HELD = MAX_INTERVALS / 4, MAX_DEVICES = 256 };

/* A launch waits here, since the kernels beside it may be reported later. */
struct held {
    struct finding *finding;
    struct interval interval;
    uint64_t blocks, multiprocessors;
};

struct device {
    struct device_key {
        uint64_t handle;
    } key;
    struct intervals kernels;
    struct intervals crowded; /* each kernel that overlaps one that was reported before it */
    GArray *held;
};

KEYED_TABLE(device)

static void free_device(void *data)
{
    struct device *device = data;

    intervals_clear(&device->kernels);
    intervals_clear(&device->crowded);
    g_array_unref(device->held);
    g_free(device);
}

static void clear(void *state)
{
    g_clear_pointer((GHashTable **)state, g_hash_table_unref);
}

static struct device *device_of(GHashTable **devices, uint64_t handle)
{
    struct device_key key = {handle};

    if (!*devices)
        *devices = device_table(free_device);
    if (g_hash_table_size(*devices) >= MAX_DEVICES && !g_hash_table_contains(*devices, &key))
        return NULL;

    struct device *device = device_at(*devices, key);

    if (!device->held)
        device->held = g_array_new(false, false, sizeof(struct held));
    return device;
}

static void settle(struct device *device, guint count)
{
    for (guint i = 0; i < count; i++) {
        const struct held *held = &g_array_index(device->held, struct held, i);
        struct finding *finding = held->finding;
        int64_t alone_ns = wrapping_subtract(held->interval.end_ns, held->interval.begin_ns) -
                           intervals_overlap_ns(&device->crowded, held->interval);

        if (alone_ns < MIN_DURATION_NS)
            continue;
        finding->steps = ++finding->count;
        finding->blocks = MAX(finding->blocks, held->blocks);
        finding->multiprocessors = MAX(finding->multiprocessors, held->multiprocessors);
        add_time(&finding->spent_ns, alone_ns);
        add_time(&finding->time_ns, alone_ns / (int64_t)held->multiprocessors *
                                        (int64_t)(held->multiprocessors - held->blocks));
    }
    g_array_remove_range(device->held, 0, count);
}

static void see(struct advice *advice, void *state, const struct record *record)
{
    const struct command *command = record->command;
    struct device *device = command->is_kernel ? device_of(state, command->device) : NULL;
    struct interval interval = {record->begin_ns,
                                wrapping_add(record->begin_ns, record->duration_ns)};

    if (!device)
        return;
    /* Kernels of one stream may overlap a little, by design or by the error of their times. */
    if (intervals_overlap_ns(&device->kernels, interval) >
        MIN(record->duration_ns, MIN_DURATION_NS) / 2) {
        if (intervals_horizon_ns(&device->crowded) != INT64_MIN)
            settle(device, device->held->len);
        intervals_add(&device->crowded, interval);
    }
    intervals_add(&device->kernels, interval);
    if (record->duration_ns < MIN_DURATION_NS || command->collective)
        return;

    const struct kernel_event *facts = advice_kernel_facts(advice, record);
    uint64_t blocks = grid_blocks(command->sizes);

    if (!facts || !blocks || facts->multiprocessors <= 0 ||
        blocks > (uint64_t)facts->multiprocessors / 2)
        return;
    if (device->held->len == MAX_HELD)
        settle(device, MAX_HELD / 2);
    g_array_append_vals(
        device->held,
        &(struct held){advice_finding(advice, &small_grid, record->name, command->stack), interval,
                       blocks, (uint64_t)facts->multiprocessors},
        1);
}

static void finish(struct advice *advice, void *state)
{
    GHashTable **devices = state;

    (void)advice;
    if (*devices)
        FOR_EACH (struct device, device, *devices)
            settle(device, device->held->len);
}

static char *evidence(const struct finding *finding)
{
    g_autofree char *time = format_duration((double)finding->spent_ns);

    return g_strdup_printf("The kernel ran alone for %s, with at most %" G_GUINT64_FORMAT
                           " block%s for %" G_GUINT64_FORMAT " multiprocessors.",
                           time, finding->blocks, finding->blocks == 1 ? "" : "s",
                           finding->multiprocessors);
}

const struct rule small_grid = {
    .name = "small-grid",
    .remedy = "This grid leaves most of the device idle; split the work into more blocks, or run "
              "other kernels beside it on another queue.",
    .torch_remedy = "This kernel has too few blocks to fill the device. Larger batches give most "
                    "operations more, but not those that sum over the batch, such as "
                    "normalisations; for these, try torch.compile.",
    .min_busy_share = 0.05,
    .is_about_kernels = true,
    .state_size = sizeof(GHashTable *),
    .is_per_process = true,
    .needs_every_event = true,
    .evidence = evidence,
    .clear = clear,
    .kinds = KIND(COMMAND),
    .see = see,
    .finish = finish,
};
