#include "counting.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <time.h>
#include <unistd.h>

#include "interceptors/backends/cupti/activity.h"
#include "interceptors/backends/cupti/library.h"
#include "interceptors/backends/streams/stream_api.h"
#include "interceptors/base/atomics.h"
#include "interceptors/base/clock.h"
#include "interceptors/base/map.h"
#include "interceptors/shim/functions.h"
#include "kernel_pattern.h"
#include "measurement.h"
#include "range_profiler.h"

/* The longest wait for the device, or for other threads' launches. */
#define PATIENCE_NS 2000000000LL
/* What --roofline may add to a run. Two thirds are kept for kernels not yet measured. */
#define BUDGET_NS 25000000000LL
/* For how long unused counters are kept from other programs, while this one launches. */
#define MOST_HOLD_NS 2000000000LL

enum { NO_LOCK, BESIDE_OTHERS, ON_TRIAL, MEASURED }; /* a command's `counting` */

struct kernel {
    bool is_left_out, has_run_alone; /* the first is atomic, as are the counts */
    uint64_t launches, next_due;     /* --roofline measures about the 1st, 10th and 100th */
};

/* Shared by ordinary launches. Its sole holder owns the variables of the next paragraph. */
static pthread_rwlock_t launch_lock = PTHREAD_RWLOCK_INITIALIZER;

static struct kernel *chosen;
static int64_t began_ns, spent_ns;
static bool is_stalled, is_measuring;

static struct iprof_map kernels;
static bool may_cooperate, is_memory_shared;
static pid_t counting_process; /* CUDA does not survive a fork */

void counting_start(int driver_version)
{
    static bool has_started;

    if (!counting_is_wanted() || __atomic_exchange_n(&has_started, true, __ATOMIC_RELAXED))
        return;

    const char *problem = cupti_load(driver_version, (const char *)getauxval(AT_EXECFN));

    if (!problem) {
        iprof_backend_ignore(&backend, cupti.GetVersion);
        problem = profiler_load();
    }
    if (problem)
        measurement_remark("No kernel has counters, since CUPTI could not be used: %s.", problem);
    else
        STORE_RELEASE(counting_process, getpid());
}

void counting_may_cooperate(void)
{
    STORE_RELEASE(may_cooperate, true);
}

void counting_memory_shared(void)
{
    counting_may_cooperate();
    STORE_RELEASE(is_memory_shared, true);
}

static struct kernel *kernel_of(struct iprof_name *name)
{
    struct kernel *kernel = iprof_map_get(&kernels, name), *made;
    const char *text = iprof_name_text(name);

    if (kernel || !(made = calloc(1, sizeof(*made))))
        return kernel;

    bool is_collective = strcasestr(text, "nccl") || strcasestr(text, "nvshmem");

    if (is_collective) {
        counting_memory_shared();
        measurement_remark("Kernels that communicate with other ranks have no counters.");
    }
    made->is_left_out =
        is_collective || (iprof_settings.only && !kernel_matches(iprof_settings.only, text));
    if ((kernel = iprof_map_put_new(&kernels, name, made)) != made)
        free(made);
    return kernel;
}

static bool is_due(struct kernel *kernel)
{
    uint64_t number = __atomic_add_fetch(&kernel->launches, 1, __ATOMIC_RELAXED);
    uint64_t due = LOAD_ACQUIRE(kernel->next_due);

    if (LOAD_ACQUIRE(kernel->is_left_out) || number < due)
        return false;
    if (iprof_settings.metrics || LOAD_ACQUIRE(spent_ns) < (due ? BUDGET_NS / 3 : BUDGET_NS))
        return true;
    if (!due)
        measurement_remark("Some kernels have no roofline, since measuring had taken 25 s; choose "
                           "kernels with --only.");
    return false;
}

static void release(struct iprof_command *command)
{
    if (command->counting > BESIDE_OTHERS)
        STORE_RELEASE(spent_ns, spent_ns + iprof_now_ns() - began_ns);
    pthread_rwlock_unlock(&launch_lock);
    command->counting = NO_LOCK;
}

/* After one wait in vain, none is made until the device has been seen idle. */
static bool take_device(struct iprof_command *command)
{
    int64_t now_ns = iprof_now_ns();
    struct timespec deadline;

    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += PATIENCE_NS / 1000000000;
    if (pthread_rwlock_timedwrlock(&launch_lock, &deadline))
        return false;
    began_ns = now_ns;
    command->counting = ON_TRIAL;
    is_stalled = !iprof_drain_all(iprof_now_ns() + (is_stalled ? 0 : PATIENCE_NS));
    if (!is_stalled)
        return true;
    release(command);
    return false;
}

/* Ranks that share a device take turns with its counters. */
static void free_unused_counters(struct iprof_command *command)
{
    int64_t since_ns = measurement_held_since_ns();

    if (since_ns && (LOAD_ACQUIRE(is_memory_shared) || iprof_now_ns() - since_ns > MOST_HOLD_NS) &&
        take_device(command)) {
        measurement_release();
        release(command);
    }
}

void counting_context_ending(void)
{
    if (LOAD_ACQUIRE(counting_process) == getpid())
        measurement_release();
}

void counting_choose(struct iprof_command *command, struct iprof_name *name, void *stream)
{
    if (LOAD_ACQUIRE(counting_process) != getpid())
        return;

    struct kernel *kernel = name ? kernel_of(name) : NULL;

    if (stream != STREAM_LEGACY)
        counting_may_cooperate();
    if (kernel && is_due(kernel)) {
        if (take_device(command)) {
            chosen = kernel;
            if (kernel->has_run_alone || !LOAD_ACQUIRE(may_cooperate))
                command->counting = MEASURED;
            return;
        }
        measurement_remark("Launches have no counters if earlier work had not ended within 2 s.");
    }
    if (kernel)
        free_unused_counters(command);
    if (!pthread_rwlock_rdlock(&launch_lock))
        command->counting = BESIDE_OTHERS;
}

void counting_launch(const struct iprof_command *command, void *stream)
{
    if (command->counting == MEASURED)
        is_measuring = measurement_begin(stream, !LOAD_ACQUIRE(is_memory_shared));
}

void counting_launched(struct iprof_command *command, bool succeeded)
{
    if (command->counting != MEASURED)
        return;
    if (is_measuring)
        measurement_end(command, succeeded ? command->action.name : NULL);
    chosen->has_run_alone |= is_measuring && succeeded;
    if (succeeded && !iprof_settings.metrics) {
        uint64_t number = LOAD_ACQUIRE(chosen->launches);

        STORE_RELEASE(chosen->next_due, number < 10 ? 10 : number < 100 ? 100 : UINT64_MAX);
    }
}

static bool ends_alone(void *event)
{
    int64_t deadline_ns = iprof_now_ns() + PATIENCE_NS;
    enum iprof_progress state;

    while ((state = event_query(event)) == IPROF_RUNNING && iprof_now_ns() < deadline_ns)
        iprof_sleep_ns(20000);
    return state == IPROF_MEASURED;
}

void counting_end(struct iprof_command *command, bool succeeded)
{
    if (command->counting == ON_TRIAL && succeeded && command->pending.events[0]) {
        chosen->has_run_alone = ends_alone(command->pending.events[1]);
        is_stalled = !chosen->has_run_alone;
        STORE_RELEASE(chosen->is_left_out, is_stalled);
        if (is_stalled)
            measurement_remark("A kernel that did not end by itself within 2 s has no counters: "
                               "%.200s.",
                               iprof_name_text(command->action.name));
        else
            measurement_remark("A kernel's first launch has no counters if the program has streams "
                               "or mapped memory: it shows whether the kernel can run alone.");
    }
    if (command->counting)
        release(command);
}
