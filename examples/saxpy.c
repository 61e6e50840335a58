/* y = a * x + y on the first OpenCL device.
 *
 *     cc examples/saxpy.c -o saxpy -lOpenCL && iprof ./saxpy
 */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 1000000, ROUNDS = 10 };

static const char *source = "kernel void saxpy(float a, global const float *x, global float *y)\n"
                            "{ size_t i = get_global_id(0); y[i] += a * x[i]; }\n";

static float x[COUNT], y[COUNT];

static void check(cl_int status, const char *what)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "saxpy: cannot %s (OpenCL error %d)\n", what, status);
        exit(1);
    }
}

int main(void)
{
    const size_t count = COUNT;
    const float a = 2;
    cl_platform_id platform;
    cl_device_id device;
    cl_int status;

    check(clGetPlatformIDs(1, &platform, NULL), "find a platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "find a device");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "create a context");
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    check(clBuildProgram(program, 1, &device, "", NULL, NULL), "build the kernel");
    cl_kernel kernel = clCreateKernel(program, "saxpy", &status);
    cl_mem x_buffer = clCreateBuffer(context, CL_MEM_READ_ONLY, sizeof(x), NULL, &status);
    cl_mem y_buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof(y), NULL, &status);

    for (size_t i = 0; i < count; i++)
        x[i] = 1;
    check(clEnqueueWriteBuffer(queue, x_buffer, CL_FALSE, 0, sizeof(x), x, 0, NULL, NULL),
          "write x");
    check(clEnqueueWriteBuffer(queue, y_buffer, CL_FALSE, 0, sizeof(y), y, 0, NULL, NULL),
          "write y");
    clSetKernelArg(kernel, 0, sizeof(a), &a);
    clSetKernelArg(kernel, 1, sizeof(cl_mem), &x_buffer);
    clSetKernelArg(kernel, 2, sizeof(cl_mem), &y_buffer);
    for (int round = 0; round < ROUNDS; round++)
        check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL),
              "launch");
    check(clEnqueueReadBuffer(queue, y_buffer, CL_TRUE, 0, sizeof(y), y, 0, NULL, NULL), "read y");
    printf("y[0] = %g\n", y[0]);

    clReleaseMemObject(x_buffer);
    clReleaseMemObject(y_buffer);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return y[0] != a * ROUNDS;
}
