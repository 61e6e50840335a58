/* A thread waits after every launch, and fetches nothing that it could have been waiting for. */
#include "plugins/advice/rule.h"

enum { LEAST_RUN = 32, LEAST_PERCENT = 10 };

/* The launch that has not been waited for, and what has not been added to the finding yet. */
struct run {
    uint64_t launches, id;
    int64_t submitted_ns, kernel_ns;
    uint64_t length, count;
    int64_t idle_ns, spent_ns;
};

static void waited(struct advice *advice, struct run *run, const struct record *wait)
{
    int64_t spent_ns =
        wrapping_subtract(wrapping_add(wait->begin_ns, wait->duration_ns), run->submitted_ns);

    if (run->launches != 1 || run->kernel_ns < 0) {
        *run = (struct run){0};
        return;
    }
    run->launches = 0;
    run->count++;
    /* The first may include the kernel's compilation. */
    if (run->length++) {
        add_time(&run->spent_ns, spent_ns);
        add_time(&run->idle_ns, MAX(wrapping_subtract(spent_ns, run->kernel_ns), 0));
    }
    if (run->length < LEAST_RUN)
        return;

    struct finding *finding = advice_finding(advice, &sync_per_launch, wait->name, NULL);

    finding->count += run->count;
    add_time(&finding->time_ns, run->idle_ns);
    add_time(&finding->spent_ns, run->spent_ns);
    *run = (struct run){.length = run->length};
}

/* A wait collects the command's time before it returns. */
static void see(struct advice *advice, void *state, const struct record *record)
{
    struct run *run = state;

    if (record->kind == RECORD_SUBMIT && record->detail == IPROF_WORK_KERNEL) {
        run->launches++;
        run->id = record->id;
        run->submitted_ns = record->begin_ns;
        run->kernel_ns = -1;
    } else if (record->kind == RECORD_COMMAND) {
        if (record->command->id == run->id)
            run->kernel_ns = record->duration_ns;
    } else if (record->kind == RECORD_TRANSFER) {
        *run = (struct run){0};
    } else if (record->flags & RECORD_WAITS && run->launches) {
        waited(advice, run, record);
    }
}

static bool holds(const struct finding *finding)
{
    return finding->time_ns > finding->spent_ns / 100 * LEAST_PERCENT;
}

const struct rule sync_per_launch = {
    .name = "sync-per-launch",
    .remedy =
        "The device stands still between each kernel and the next; launch them all, and wait once.",
    .state_size = sizeof(struct run),
    .needs_every_event = true,
    .holds = holds,
    .kinds = KIND(CALL) | KIND(COMMAND) | KIND(TRANSFER) | KIND(SUBMIT),
    .see = see,
};
