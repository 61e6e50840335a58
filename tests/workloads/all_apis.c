/* One transfer through each of the four APIs, and one through HIP on top of Level Zero. */
#include <cuda.h>
#include <hip/hip_runtime_api.h>

#include "opencl_setup.h"
#include "tests/drivers/durations.h"
#include "ze_setup.h"

extern void (*hip_test_lower_layer)(void);

static ze_command_list_handle_t list;
static char host[1000];

static void copy_beneath_hip(void)
{
    OK(zeCommandListAppendMemoryCopy, list, host, host, 500, NULL, 0, NULL);
}

int main(void)
{
    CUcontext cuda_context;

    open_context();
    MOVES(100, 0, clEnqueueWriteBuffer, MAKE(clCreateCommandQueue, context, devices[0], 0),
          MAKE(clCreateBuffer, context, 0, 100, NULL), CL_TRUE, 0, 100, host, NO_EVENTS);
    OK(cuInit, 0);
    OK(cuDevicePrimaryCtxRetain, &cuda_context, 0);
    OK(cuCtxSetCurrent, cuda_context);
    MOVES(200, COPY_NS(200), cuMemcpyHtoD, (CUdeviceptr)host, host, 200);
    MOVES(300, COPY_NS(300), hipMemsetAsync, host, 0, 300, NULL);
    ze_open();
    list = ze_immediate_list();
    MOVES(400, COPY_NS(400), zeCommandListAppendMemoryFill, list, host, "a", 1, 400, NULL, 0, NULL);
    hip_test_lower_layer = copy_beneath_hip;
    MOVES(500, COPY_NS(500), hipMemcpyAsync, host, host, 500, hipMemcpyHostToDevice, NULL);
    expect_write();
    return 0;
}
