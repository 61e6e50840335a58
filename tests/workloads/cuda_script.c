/* Runs its arguments as steps on the CUDA test driver, and prints its PID and then the device's own
 * account of each kernel. A step is VERB[,STREAM[,NAME[,NUMBER]]]; see `verbs`. The streams are l
 * (legacy), p (per-thread), a and b (non-blocking), and c (blocking). */
#define __CUDA_API_VERSION_INTERNAL
#include <cuda.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "interceptors/control/iprof.h"
#include "tests/drivers/simulator.h"

enum { MOST_THREADS = 8 };

struct step {
    CUstream *stream;
    const char *name;
    unsigned number;
};

static CUcontext context;
static CUstream streams[128];
static CUevent events[128];
static pthread_t threads[MOST_THREADS];
static size_t thread_count;

static CUfunction kernel(struct step step)
{
    CUfunction function;

    cuModuleGetFunction(&function, NULL, step.name);
    return function;
}

static void run(struct step step)
{
    cuLaunchKernel(kernel(step), step.number, 1, 1, 32, 1, 1, 0, *step.stream, NULL, NULL);
}

static void run_dependent(struct step step)
{
    CUlaunchAttribute early = {CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                               .value.programmaticStreamSerializationAllowed = 1};

    cuLaunchKernelEx(&(CUlaunchConfig){step.number, 1, 1, 32, 1, 1, 0, *step.stream, &early, 1},
                     kernel(step), NULL, NULL);
}

static void run_by_table(struct step step, bool is_private)
{
    const void *table;

    cuGetExportTable(&table, &(CUuuid){"test table"});

    CUresult (*launch)(CUfunction, size_t, CUstream, bool) = ((void *const *)table)[3];

    launch(kernel(step), step.number, *step.stream, is_private);
}

static void run_unwrapped(struct step step)
{
    run_by_table(step, false);
}

/* As a library's first launch does, which loads its code. */
static void run_private(struct step step)
{
    static bool is_loaded;

    if (!__atomic_exchange_n(&is_loaded, true, __ATOMIC_RELAXED))
        usleep(200);
    run_by_table(step, true);
}

/* Not by a capture, during which the test driver forbids other threads' queries. */
static void run_graph(struct step step)
{
    CUDA_KERNEL_NODE_PARAMS launch = {kernel(step), step.number, 1, 1, 32, 1, 1};
    CUgraphExec executable;
    CUgraphNode node;
    CUgraph graph;

    if (!cuGraphCreate(&graph, 0) && !cuGraphAddKernelNode_v2(&node, graph, NULL, 0, &launch) &&
        !cuGraphInstantiateWithFlags(&executable, graph, 0))
        cuGraphLaunch(executable, *step.stream);
}

static void renew_stream(struct step step)
{
    cuStreamDestroy_v2(*step.stream);
    cuStreamCreate(step.stream, CU_STREAM_NON_BLOCKING);
}

static void create_handles(void)
{
    streams['p'] = CU_STREAM_PER_THREAD;
    cuStreamCreate(&streams['a'], CU_STREAM_NON_BLOCKING);
    cuStreamCreate(&streams['b'], CU_STREAM_NON_BLOCKING);
    cuStreamCreate(&streams['c'], CU_STREAM_DEFAULT);
    cuEventCreate(&events['e'], 0);
    cuEventCreate(&events['f'], 0);
}

static void end_by_kill(struct step step)
{
    usleep(step.number);
    printf("pid %d\n", getpid());
    sim_stop_and_print_history();
    raise(SIGKILL);
}

/* With the name "kill", no exit handler runs after the error. */
static void end_by_fault(struct step step)
{
    while (cuStreamQuery(streams['a']) != CUDA_ERROR_ILLEGAL_ADDRESS)
        usleep(500);
    printf("pid %d\n", getpid());
    sim_stop_and_print_history();
    if (!strcmp(step.name, "kill"))
        raise(SIGKILL);
    exit((int)step.number);
}

/* Until it is killed. The query makes the device write the marks that are due. */
static void stay(struct step step)
{
    (void)step;
    usleep(1000);
    cuStreamQuery(streams['a']);
    printf("stuck %d\n", getpid());
    fflush(stdout);
    pause();
}

static void join_threads(struct step step)
{
    (void)step;
    while (thread_count)
        pthread_join(threads[--thread_count], NULL);
}

/* clang-format off */
#define VERB(name, ...) static void name(struct step step) { (void)step; __VA_ARGS__; }
VERB(sync_stream, cuStreamSynchronize(*step.stream))
VERB(sync_context, cuCtxSynchronize())
VERB(query_stream, cuStreamQuery(*step.stream))
VERB(copy_back, cuMemcpyDtoH_v2((char[8]){0}, (CUdeviceptr) "1234567", 8))
VERB(copy_for_long, cuMemcpy2D_v2(&(CUDA_MEMCPY2D){.WidthInBytes = 1 << 30, .Height = 1}))
VERB(record_event, cuEventRecord(events[(int)*step.name], *step.stream))
VERB(wait_for_event, cuStreamWaitEvent(*step.stream, events[(int)*step.name], 0))
VERB(sync_event, cuEventSynchronize(events[(int)*step.name]))
VERB(query_event, cuEventQuery(events[(int)*step.name]))
VERB(new_context, cuCtxCreate_v2(&context, 0, 0), create_handles())
VERB(reset_context, cuDevicePrimaryCtxReset_v2(0), create_handles())
VERB(sleep_us, usleep(step.number))
VERB(pause_recording, iprof_pause())
VERB(resume_recording, iprof_resume())

static const struct {
    const char *word;
    void (*take)(struct step);
} verbs[] = {
    {"run", run}, {"dependent", run_dependent}, {"unwrapped", run_unwrapped}, {"private", run_private},
    {"graph", run_graph}, {"sync", sync_stream}, {"sync-context", sync_context}, {"query", query_stream},
    {"copy-back", copy_back}, {"record", record_event}, {"wait", wait_for_event}, {"sync-event", sync_event},
    {"query-event", query_event}, {"renew", renew_stream}, {"new-context", new_context},
    {"reset", reset_context}, {"sleep", sleep_us}, {"pause", pause_recording}, {"resume", resume_recording},
    {"join", join_threads}, {"kill", end_by_kill}, {"fail", end_by_fault}, {"stay", stay}, {"long-copy", copy_for_long},
};
/* clang-format on */

static void take_step(char *text)
{
    const char *word = strsep(&text, ",");
    const char *stream = strsep(&text, ",");
    const char *name = strsep(&text, ",");
    struct step step = {&streams[stream ? *stream & 127 : 0], name ? name : "",
                        text ? (unsigned)strtoul(text, NULL, 10) : 1};

    for (size_t i = 0; i < sizeof(verbs) / sizeof(*verbs); i++) {
        if (!strcmp(verbs[i].word, word)) {
            verbs[i].take(step);
            return;
        }
    }
    abort();
}

/* The steps between "(" and ")" are those of another thread. */
static void *take_steps(void *steps)
{
    cuCtxSetCurrent(context);
    for (char **step = steps; *step && **step != ')'; step++) {
        if (**step != '(') {
            take_step(strdupa(*step));
            continue;
        }

        char **first = step + 1;

        while (**step != ')')
            step++;
        pthread_create(&threads[thread_count++], NULL, take_steps, first);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    (void)argc;
    sim_keep_history();
    cuInit(0);
    cuDevicePrimaryCtxRetain(&context, 0);
    cuCtxSetCurrent(context);
    create_handles();
    take_steps(argv + 1);
    return 0;
}
