// CUDA C programs for a real GPU: `native SCENARIO`. Each kernel's name says where it runs.
#include <cublas_v2.h>
#include <cufft.h>
#include <nvtx3/nvToolsExt.h>
#include <sys/resource.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <functional>
#include <map>
#include <string>
#include <thread>
#include <vector>

#define OK(call) ((call) ? (fprintf(stderr, "line %d failed\n", __LINE__), exit(1)) : (void)0)

__device__ void spin_for(long span_ns)
{
    long start_ns, now_ns;

    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start_ns));
    do
        asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now_ns));
    while (now_ns - start_ns < span_ns);
}

#define SPINS(name)                               \
    extern "C" __global__ void name(long span_ns) \
    {                                             \
        spin_for(span_ns);                        \
    }
SPINS(spin)
SPINS(captured)
SPINS(forked)
SPINS(by_hand)
SPINS(updated)
SPINS(nested)
SPINS(in_body)

extern "C" __global__ void empty()
{
}

extern "C" __global__ void saxpy(float *y, const float *x)
{
    y[blockIdx.x * blockDim.x + threadIdx.x] += 2 * x[blockIdx.x * blockDim.x + threadIdx.x];
}

extern "C" __global__ void touch(char *bytes)
{
    bytes[blockIdx.x * 4096UL]++;
}

extern "C" __global__ void three_times(cudaGraphConditionalHandle handle, int *turns)
{
    cudaGraphSetConditional(handle, ++*turns % 3 != 0);
}

static cudaStream_t stream;
static float *data;

static void kernels()
{
    static char host[1 << 20];

    for (int i = 0; i < 200; i++) {
        empty<<<1, 1, 0, stream>>>();
        saxpy<<<1024, 256, 0, stream>>>(data, data + (1 << 20));
        spin<<<1, 1, 0, stream>>>(50000);
    }
    OK(cudaMemcpy(data, host, sizeof(host), cudaMemcpyHostToDevice));
    OK(cudaMemcpyAsync(host, data, 1000, cudaMemcpyDefault, stream));
    OK(cudaMemsetAsync(data, 0, 4000, stream));
}

static void launch_in(const char *region, cudaGraphExec_t graph, int times)
{
    nvtxRangePushA(region);
    while (times--)
        OK(cudaGraphLaunch(graph, stream));
    nvtxRangePop();
}

static void captured_graph()
{
    cudaGraphExec_t executable;
    cudaStream_t other;
    cudaEvent_t event;
    cudaGraph_t graph;

    OK(cudaStreamCreate(&other) || cudaEventCreate(&event));
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(cudaMemsetAsync(data, 0, 500, stream));
    OK(cudaEventRecord(event, stream) || cudaStreamWaitEvent(other, event));
    forked<<<1, 1, 0, other>>>(30000);
    captured<<<1, 1, 0, stream>>>(10000);
    OK(cudaMemcpyAsync(data, data + 1000, 2000, cudaMemcpyDefault, stream));
    usleep(500000); // so that iprof flushes CUPTI during the capture
    OK(cudaEventRecord(event, other) || cudaStreamWaitEvent(stream, event));
    OK(cudaStreamEndCapture(stream, &graph) || cudaGraphInstantiate(&executable, graph));
    launch_in("captured", executable, 5);
}

static void graph_by_hand()
{
    long span_ns = 20000;
    void *values[] = {&span_ns};
    cudaKernelNodeParams kernel = {(void *)nested, 1, 1, 0, values};
    cudaGraphExec_t executable;
    cudaGraph_t graph, child;
    cudaGraphNode_t node;

    OK(cudaGraphCreate(&graph, 0) || cudaGraphCreate(&child, 0));
    OK(cudaGraphAddKernelNode(&node, child, NULL, 0, &kernel));
    OK(cudaGraphAddChildGraphNode(&node, graph, NULL, 0, child));
    kernel.func = (void *)by_hand;
    OK(cudaGraphAddKernelNode(&node, graph, NULL, 0, &kernel));
    OK(cudaGraphInstantiate(&executable, graph));
    launch_in("by hand", executable, 4);
    kernel.func = (void *)updated;
    OK(cudaGraphExecKernelNodeSetParams(executable, node, &kernel));
    launch_in("updated", executable, 3);
}

static void conditional_graph()
{
    cudaGraphNodeParams loop = {cudaGraphNodeTypeConditional};
    cudaGraphExec_t executable;
    cudaGraphNode_t node;
    cudaGraph_t graph;

    OK(cudaMemset(data, 0, sizeof(int)) || cudaGraphCreate(&graph, 0));
    OK(cudaGraphConditionalHandleCreate(&loop.conditional.handle, graph, 1,
                                        cudaGraphCondAssignDefault));
    loop.conditional.type = cudaGraphCondTypeWhile;
    loop.conditional.size = 1;
#if CUDART_VERSION >= 13000
    OK(cudaGraphAddNode(&node, graph, NULL, NULL, 0, &loop));
#else
    OK(cudaGraphAddNode(&node, graph, NULL, 0, &loop));
#endif
    OK(cudaStreamBeginCaptureToGraph(stream, loop.conditional.phGraph_out[0], NULL, NULL, 0,
                                     cudaStreamCaptureModeGlobal));
    in_body<<<1, 1, 0, stream>>>(100000);
    three_times<<<1, 1, 0, stream>>>(loop.conditional.handle, (int *)data);
    OK(cudaStreamEndCapture(stream, NULL) || cudaGraphInstantiate(&executable, graph));
    launch_in("first loops", executable, 2);
    launch_in("later loops", executable, 4);
}

static void graphs()
{
    captured_graph();
    graph_by_hand();
    conditional_graph();
}

static void libraries()
{
    const float one = 1;
    cublasHandle_t blas;
    cufftHandle plan;

    OK(cublasCreate(&blas) || cufftPlan1d(&plan, 1 << 16, CUFFT_C2C, 1));
    for (int i = 0; i < 100; i++) {
        OK(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, 512, 512, 512, &one, data, 512, data, 512,
                       &one, data + (1 << 20), 512));
        OK(cufftExecC2C(plan, (cufftComplex *)data, (cufftComplex *)data, CUFFT_FORWARD));
    }
}

// 64 MiB go to the device, and 48 come back.
static void managed()
{
    char *bytes;

    OK(cudaMallocManaged(&bytes, 64 << 20));
    memset(bytes, 1, 64 << 20);
    touch<<<(64 << 20) / 4096, 1>>>(bytes);
    OK(cudaDeviceSynchronize());
    memset(bytes, 1, 48 << 20);
}

// Keeps the device busy, and dies a second after its hundredth kernel has run.
static void killed()
{
    for (int i = 0; i < 100; i++)
        spin<<<1, 1, 0, stream>>>(1000000);
    OK(cudaDeviceSynchronize());
    for (int i = 0; i < 200; i++) {
        captured<<<1, 1, 0, stream>>>(5000000);
        usleep(5000);
    }
    raise(SIGKILL);
}

// Writes where it may not, and prints the error.
static void fault()
{
    kernels();
    touch<<<1, 1, 0, stream>>>(NULL);
    printf("%s\n", cudaGetErrorName(cudaStreamSynchronize(stream)));
    exit(3);
}

static double seconds_of(const std::function<void()> &work)
{
    auto start = std::chrono::steady_clock::now();

    work();
    OK(cudaDeviceSynchronize());
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

static void launch_empty(cudaStream_t on, int times)
{
    while (times--)
        empty<<<1, 1, 0, on>>>();
}

static void from_threads()
{
    std::vector<std::thread> threads;

    for (int i = 0; i < 8; i++)
        threads.emplace_back([] {
            cudaStream_t own;

            OK(cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking));
            launch_empty(own, 12500);
        });
    for (auto &thread : threads)
        thread.join();
}

static void dependent()
{
    cudaLaunchAttribute early = {cudaLaunchAttributeProgrammaticStreamSerialization};
    cudaLaunchConfig_t config = {1, 1, 0, stream, &early, 1};

    early.val.programmaticStreamSerializationAllowed = 1;
    for (int i = 0; i < 100000; i++)
        OK(cudaLaunchKernelEx(&config, empty));
}

static void launch_and_wait()
{
    for (int i = 0; i < 5000; i++) {
        launch_empty(stream, 1);
        OK(cudaStreamSynchronize(stream));
    }
}

// Prints the seconds that 100,000 launches of each kind take.
static void launches()
{
    seconds_of([] { launch_empty(stream, 100); });
    printf("single %f\n", seconds_of([] { launch_empty(stream, 100000); }));
    printf("threads %f\n", seconds_of(from_threads));
    printf("dependent %f\n", seconds_of(dependent));
}

// Each frame is another function, as in a real program.
template <int DEPTH> __attribute__((noinline)) static void launch_below()
{
    if constexpr (DEPTH)
        launch_below<DEPTH - 1>();
    else
        launch_empty(stream, 100000);
    asm volatile("");
}

// Prints the seconds that 100,000 launches take with at least 40 frames on the stack.
static void deep()
{
    seconds_of([] { launch_empty(stream, 100); });
    printf("deep %f\n", seconds_of(launch_below<36>));
}

static void idle_streams()
{
    seconds_of(launch_and_wait);
    printf("alone %f\n", seconds_of(launch_and_wait));
    for (int i = 0; i < 5000; i++) {
        cudaStream_t idle;

        OK(cudaStreamCreateWithFlags(&idle, cudaStreamNonBlocking));
        launch_empty(idle, 1);
    }
    OK(cudaDeviceSynchronize());
    printf("among %f\n", seconds_of(launch_and_wait));
}

// Prints the peak of resident memory, in kB, after each half of a million launches.
static void million()
{
    struct rusage usage;

    for (const char *half : {"half", "whole"}) {
        seconds_of([] { launch_empty(stream, 500000); });
        getrusage(RUSAGE_SELF, &usage);
        printf("%s %ld\n", half, usage.ru_maxrss);
    }
}

extern "C" __global__ void stacked(float *to, int step)
{
    __shared__ float tile[1024];
    float own[100];

    for (int i = 0; i < 100; i++)
        own[i] = to[i];
    tile[threadIdx.x] = own[threadIdx.x * step % 100];
    __syncthreads();
    to[1000 + threadIdx.x] = tile[step];
}

// Prints the runtime's own account: name, threads, registers, shared and local bytes, and
// occupancy.
template <typename Kernel, typename... Values>
static void launch_and_describe(const char *name, Kernel kernel, int threads, int dynamic_bytes,
                                Values... values)
{
    cudaFuncAttributes about;
    int blocks, most;

    kernel<<<4, threads, dynamic_bytes, stream>>>(values...);
    OK(cudaStreamSynchronize(stream) || cudaFuncGetAttributes(&about, kernel));
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, dynamic_bytes));
    OK(cudaDeviceGetAttribute(&most, cudaDevAttrMaxThreadsPerMultiProcessor, 0));
    printf("%s %d %d %zu %zu %f\n", name, threads, about.numRegs,
           about.sharedSizeBytes + dynamic_bytes, about.localSizeBytes,
           blocks * ((threads + 31) / 32) * 32.0 / most);
}

static void facts()
{
    for (int threads : {32, 100, 256, 768})
        for (int dynamic_bytes : {0, 40000}) {
            launch_and_describe("saxpy", saxpy, threads, dynamic_bytes, data, data + (1 << 20));
            launch_and_describe("stacked", stacked, threads, dynamic_bytes, data, 3);
        }
}

extern "C" __global__ void await(volatile float *flag)
{
    for (int i = 0; i < 5000 && !flag[0]; i++)
        spin_for(1000000);
    flag[1] = flag[0];
}

// Prints whether a kernel saw what a later one, of another stream, wrote. It gives up after 5 s.
static void cooperating()
{
    const float one = 1;
    cudaStream_t other;
    float seen;

    OK(cudaStreamCreate(&other) || cudaMemset(data, 0, 16) ||
       cudaMemcpy(data + 2, &one, sizeof(one), cudaMemcpyDefault));
    for (int i = 0; i < 100; i++)
        saxpy<<<1, 1, 0, other>>>(data + 3, data + 2);
    await<<<1, 1, 0, stream>>>(data);
    saxpy<<<1, 1, 0, other>>>(data, data + 2);
    for (int i : {1, 3}) {
        OK(cudaMemcpy(&seen, data + i, sizeof(seen), cudaMemcpyDefault));
        printf("%g\n", seen);
    }
}

int main(int argc, char **argv)
{
    const std::map<std::string, void (*)()> scenarios = {
        {"kernels", kernels},     {"graphs", graphs},
        {"libraries", libraries}, {"managed", managed},
        {"killed", killed},       {"fault", fault},
        {"launches", launches},   {"idle-streams", idle_streams},
        {"million", million},     {"deep", deep},
        {"facts", facts},         {"cooperating", cooperating}};

    OK(argc != 2 || cudaStreamCreate(&stream) || cudaMalloc(&data, 16 << 20));
    scenarios.at(argv[1])();
    OK(cudaDeviceSynchronize() || cudaGetLastError());
}
