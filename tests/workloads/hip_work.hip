// HIP work with known answers, built by hipcc.
#include <dlfcn.h>
#include <hip/hip_ext.h>

#include <cstdio>
#include <thread>

#include "expect.h"
#include "hip_kernels.hip"
#include "tests/drivers/durations.h"

#define COPIES(size_bytes, ...) MOVES(size_bytes, COPY_NS(size_bytes), __VA_ARGS__)

static char host[8000];
static float *a, *b;
static hipStream_t stream;

static void open_device(int device)
{
    OK(hipSetDevice, device);
    OK(hipMalloc, (void **)&a, sizeof(host));
    OK(hipMalloc, (void **)&b, sizeof(host));
    OK(hipStreamCreateWithFlags, &stream, hipStreamDefault);
}

static void launch(unsigned blocks, hipStream_t on, bool runs = true)
{
    advance<<<blocks, 64, 0, on>>>(a, 0x01020304, Triple{1, 2, 3});
    expect_call("__hipPushCallConfiguration", 0);
    expect_call("__hipPopCallConfiguration", 0);
    expect_call("hipLaunchKernel", 0);
    if (runs)
        expect_command("advance(float*, int, Triple)", KERNEL_NS(blocks));
}

static void probe()
{
    int count = 0;
    hipError_t result = hipGetDeviceCount(&count);

    printf("%d %d %d\n", result, count, hipGetLastError());
    REQUIRE(count > 0);
}

static void kernels()
{
    int count = 7;
    void *values[] = {&count};
    hipModule_t module;
    hipFunction_t function;

    open_device(0);
    launch(3, nullptr);
    launch(5, stream);
    OK(hipModuleLoad, &module, scenario_arguments[0]);
    OK(hipModuleGetFunction, &function, module, "plain");
    OK(hipModuleLaunchKernel, function, 2, 1, 1, 64, 1, 1, 0, stream, values, nullptr);
    expect_command("plain", KERNEL_NS(2));
    OK(hipExtModuleLaunchKernel, function, 256, 1, 1, 64, 1, 1, 0, stream, values, nullptr);
    expect_command("plain", KERNEL_NS(4));
    OK(hipDeviceSynchronize);
}

static void copies()
{
    hipMemcpy3DParms box = {};

    open_device(0);
    box.srcPtr = make_hipPitchedPtr(a, 128, 100, 4);
    box.dstPtr = make_hipPitchedPtr(b, 128, 100, 4);
    box.extent = make_hipExtent(100, 4, 3);
    box.kind = hipMemcpyDeviceToDevice;
    COPIES(4000, hipMemcpy, a, host, 4000, hipMemcpyHostToDevice);
    COPIES(3000, hipMemcpyAsync, host, a, 3000, hipMemcpyDeviceToHost, stream);
    COPIES(2000, hipMemcpy2DAsync, b, 256, a, 256, 200, 10, hipMemcpyDeviceToDevice, stream);
    COPIES(1200, hipMemcpy3D, &box);
    COPIES(2400, hipMemsetD32, a, 1, 600);
    std::thread([] {
        COPIES(64, hipMemcpyAsync_spt, b, a, 64, hipMemcpyDeviceToDevice, nullptr);
    }).join();
}

static void graph()
{
    hipGraphExec_t executable;
    hipGraph_t captured;

    open_device(0);
    OK(hipStreamBeginCapture, stream, hipStreamCaptureModeGlobal);
    OK(hipMemsetAsync, a, 0, 500, stream);
    launch(9, stream, false);
    OK(hipMemcpyAsync, b, a, 2000, hipMemcpyDeviceToDevice, stream);
    OK(hipStreamEndCapture, stream, &captured);
    OK(hipGraphInstantiateWithFlags, &executable, captured, 0);
    for (int i = 0; i < 3; i++) {
        OK(hipGraphLaunch, executable, stream);
        expect_command("hipGraphLaunch", COPY_NS(500) + KERNEL_NS(9) + COPY_NS(2000));
        expect_transfer("hipGraphLaunch", 500);
        expect_transfer("hipGraphLaunch", 2000);
    }
}

static void devices()
{
    open_device(1);

    hipStream_t on_other = stream;

    open_device(0);
    launch(4000, on_other);
    launch(4000, stream);
    OK(hipDeviceReset);
    open_device(0);
    launch(1, stream);
}

// Prints the last error after each kind of call, while a long kernel makes our polls fail.
static void last_error()
{
    auto show = [](hipError_t result) {
        hipError_t peeked = hipPeekAtLastError(), taken = hipGetLastError();

        printf("%d: %d %d %d\n", result, peeked, taken, hipGetLastError());
    };
    hipStream_t other;

    open_device(0);
    OK(hipStreamCreateWithFlags, &other, hipStreamNonBlocking);
    launch(200000, stream);
    show(hipSuccess);
    show(hipMemsetAsync(a, 0, 64, stream));
    show(hipMemsetAsync(a, 0, SIZE_MAX, stream));
    show(hipLaunchKernel(nullptr, 1, 1, nullptr, 0, stream));
    show(hipStreamSynchronize(other));
    show(hipStreamQuery(stream));
    show(hipMemsetAsync(a, 0, 64, stream));
    show(hipStreamDestroy(other));
    show(hipDeviceSynchronize());
}

static void looked_up()
{
    auto hipGetProcAddress = (hipError_t(*)(const char *, void **, int, uint64_t, void *))dlsym(
        RTLD_DEFAULT, "hipGetProcAddress");
    decltype(&::hipMemsetAsync) hipMemsetAsync;

    open_device(0);
    OK(hipGetProcAddress, "hipMemsetAsync", (void **)&hipMemsetAsync, 600, 0, nullptr);
    COPIES(64, hipMemsetAsync, a, 0, 64, stream);
}

int main(int argc, char **argv)
{
    static const scenario scenarios[] = {{"probe", probe},         {"kernels", kernels},
                                         {"copies", copies},       {"graph", graph},
                                         {"devices", devices},     {"last-error", last_error},
                                         {"looked-up", looked_up}, {}};

    expect_call("__hipRegisterFatBinary", 0);
    expect_call("__hipRegisterFunction", 0);
    expect_call("__hipRegisterFunction", 0);
    return run_scenario(scenarios, argc, argv);
}
