/* Heat spreads along a rod, on the first OpenCL device. It is slower than it need be, and
 * docs/tutorial.md finds out why. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { CELLS = 4000000, STEPS = 100 };

static const char *source =
    "kernel void spread(global const float *k, global const float *t, global float *next)\n"
    "{\n"
    "    size_t i = get_global_id(0);\n"
    "    next[i] = t[i] + k[i] * (t[i - 1] - 2 * t[i] + t[i + 1]);\n"
    "}\n";

static float conductivity[CELLS], temperature[CELLS];
static cl_context context;
static cl_command_queue queue;

static void check(cl_int status, const char *what)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "heat: cannot %s (OpenCL error %d)\n", what, status);
        exit(1);
    }
}

static cl_kernel start(void)
{
    cl_int status;
    cl_device_id device;

    context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_DEFAULT, NULL, NULL, &status);
    check(status, "create a context");
    clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(cl_device_id), &device, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);

    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);

    check(clBuildProgram(program, 1, &device, "", NULL, NULL), "build the kernel");
    return clCreateKernel(program, "spread", NULL);
}

static cl_mem allocate(void)
{
    return clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof(temperature), NULL, NULL);
}

static void upload(cl_mem to, const float *from)
{
    check(clEnqueueWriteBuffer(queue, to, CL_TRUE, 0, sizeof(temperature), from, 0, NULL, NULL),
          "write");
}

static void download(float *to, cl_mem from)
{
    check(clEnqueueReadBuffer(queue, from, CL_TRUE, 0, sizeof(temperature), to, 0, NULL, NULL),
          "read");
}

static void spread(cl_kernel kernel, cl_mem k, cl_mem now, cl_mem next)
{
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &k);
    clSetKernelArg(kernel, 1, sizeof(cl_mem), &now);
    clSetKernelArg(kernel, 2, sizeof(cl_mem), &next);
    check(clEnqueueNDRangeKernel(queue, kernel, 1, &(size_t){64}, &(size_t){CELLS - 128}, NULL, 0,
                                 NULL, NULL),
          "launch");
}

int main(void)
{
    cl_kernel kernel = start();
    cl_mem k = allocate(), t[2] = {allocate(), allocate()};

    for (int i = 0; i < CELLS; i++) {
        conductivity[i] = 0.25F;
        temperature[i] = (float)(i % 1000);
    }
    upload(k, conductivity);
    upload(t[0], temperature);
    upload(t[1], temperature);
    for (int step = 0; step < STEPS; step++) {
        upload(k, conductivity);          /* each step */
        upload(t[step % 2], temperature); /* each step */
        spread(kernel, k, t[step % 2], t[(step + 1) % 2]);
        download(temperature, t[(step + 1) % 2]); /* each step */
    }
    download(temperature, t[STEPS % 2]);
    printf("temperature[1000] = %g\n", temperature[1000]);
    return 0;
}
