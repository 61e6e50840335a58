#include "opencl_setup.h"

cl_platform_id platform;
cl_device_id devices[2];
cl_uint device_count;
cl_context context;

void open_context(void)
{
    OK(clGetPlatformIDs, 1, &platform, NULL);
    OK(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL, 2, devices, &device_count);
    device_count = device_count > 2 ? 2 : device_count;
    context = MAKE(clCreateContext, NULL, device_count, devices, NULL, NULL);
}

cl_program build(const char *source)
{
    cl_program program = MAKE(clCreateProgramWithSource, context, 1, &source, NULL);

    OK(clBuildProgram, program, 0, NULL, "", NULL, NULL);
    return program;
}
