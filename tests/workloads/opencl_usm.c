/* What Debian 12's PoCL lacks: unified shared memory, and a kernel given as SPIR-V. */
#include <stdio.h>

#include "opencl_setup.h"

enum { COUNT = 1000, BYTES = COUNT * sizeof(cl_int) };

#define EXTENSION(name)                                                         \
    name##_fn name = clGetExtensionFunctionAddressForPlatform(platform, #name); \
    expect_call("clGetExtensionFunctionAddressForPlatform", 0);                 \
    REQUIRE(name)

static cl_kernel load_kernel(const char *path)
{
    static char il[1 << 16];
    FILE *file = fopen(path, "rb");

    REQUIRE(file);

    cl_program program = MAKE(clCreateProgramWithIL, context, il, fread(il, 1, sizeof(il), file));

    fclose(file);
    OK(clBuildProgram, program, 0, NULL, "", NULL, NULL);
    return MAKE(clCreateKernel, program, "twice");
}

/* The argument is a SPIR-V file whose kernel `twice` doubles an array. */
static void usm(void)
{
    open_context();
    EXTENSION(clDeviceMemAllocINTEL);
    EXTENSION(clHostMemAllocINTEL);
    EXTENSION(clSharedMemAllocINTEL);
    EXTENSION(clMemFreeINTEL);
    EXTENSION(clMemBlockingFreeINTEL);
    EXTENSION(clEnqueueMemFillINTEL);
    EXTENSION(clEnqueueMemcpyINTEL);
    EXTENSION(clSetKernelArgMemPointerINTEL);

    cl_command_queue queue = MAKE(clCreateCommandQueue, context, devices[0], 0);
    cl_kernel kernel = load_kernel(scenario_arguments[0]);
    void *device = MAKE(clDeviceMemAllocINTEL, context, devices[0], NULL, BYTES, 0);
    cl_int *host = MAKE(clHostMemAllocINTEL, context, NULL, 2 * BYTES, 0);

    MAKE(clSharedMemAllocINTEL, context, devices[0], NULL, 500, 0);
    MOVES(BYTES, 0, clEnqueueMemFillINTEL, queue, device, &(cl_int){21}, sizeof(cl_int), BYTES,
          NO_EVENTS);
    OK(clSetKernelArgMemPointerINTEL, kernel, 0, device);
    OK(clEnqueueNDRangeKernel, queue, kernel, 1, NULL, &(size_t){COUNT}, NULL, NO_EVENTS);
    expect_command("twice", 0);
    MOVES(BYTES, 0, clEnqueueMemcpyINTEL, queue, CL_TRUE, host, device, BYTES, NO_EVENTS);
    REQUIRE(host[COUNT - 1] == 42);
    OK(clMemBlockingFreeINTEL, context, device);
    OK(clMemFreeINTEL, context, host);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {{"usm", usm}, {0}};

    return run_scenario(scenarios, argc, argv);
}
