/* What the benchmark programs share: a clock, and an empty OpenCL kernel with one parameter. */
#ifndef BENCHMARKS_SETUP_H
#define BENCHMARKS_SETUP_H

#include <CL/cl.h>
#include <stdlib.h>
#include <time.h>

static cl_device_id device;
static cl_context context;

static inline int64_t now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static inline cl_kernel make_kernel(void)
{
    static const char *source = "kernel void nothing(int value) {}";
    static cl_program program;
    cl_platform_id platform;

    if (!program) {
        if (clGetPlatformIDs(1, &platform, NULL) ||
            clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL))
            exit(1);
        context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
        program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
        if (clBuildProgram(program, 0, NULL, "", NULL, NULL))
            exit(1);
    }
    return clCreateKernel(program, "nothing", NULL);
}

#endif
