/* A program with things to save: a source in two parts, a failed build, and three launches that
 * each add to a buffer and to shared memory. With an argument, its queue runs out of order. */
#include <stdio.h>

#include "opencl_setup.h"

enum { COUNT = 1 << 16 };

int main(int argc, char **argv)
{
    const char *parts[] = {
        "kernel void add(global int *data, global int *shared, int amount, local int *spare)",
        "{ data[get_global_id(0)] += amount; shared[get_global_id(0)] = amount; }IGNORED"};
    const char *broken = "kernel void broken(void) { no_such_thing(); }";
    static cl_int data[COUNT];
    char options[64];
    cl_event last;

    (void)argv;
    open_context();
    FAILS(CL_BUILD_PROGRAM_FAILURE, clBuildProgram,
          MAKE(clCreateProgramWithSource, context, 1, &broken, NULL), 0, NULL, "-DBROKEN", NULL,
          NULL);

    cl_program program = MAKE(clCreateProgramWithSource, context, 2, parts, (size_t[]){0, 72});

    OK(clBuildProgram, program, 0, NULL, "-DWORKING", NULL, NULL);
    OK(clGetProgramBuildInfo, program, devices[0], CL_PROGRAM_BUILD_OPTIONS, sizeof(options),
       options, NULL);

    cl_kernel kernel = MAKE(clCreateKernel, program, "add");
    cl_command_queue queue = MAKE(clCreateCommandQueue, context, devices[0],
                                  argc > 1 ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);
    cl_mem buffer = MAKE(clCreateBuffer, context, CL_MEM_READ_WRITE, sizeof(data), NULL);

    for (int i = 0; i < COUNT; i++)
        data[i] = i;
    OK(clSetKernelArg, kernel, 0, sizeof(cl_mem), &buffer);
    OK(clSetKernelArgSVMPointer, kernel, 1,
       clSVMAlloc(context, CL_MEM_READ_WRITE, sizeof(data), 0));
    OK(clSetKernelArg, kernel, 3, 128, NULL);
    OK(clEnqueueWriteBuffer, queue, buffer, CL_FALSE, 0, sizeof(data), data, 0, NULL, &last);
    for (cl_int amount = 1; amount <= 3; amount++) {
        cl_event previous = last;

        OK(clSetKernelArg, kernel, 2, sizeof(amount), &amount);
        OK(clEnqueueNDRangeKernel, queue, kernel, 1, NULL, &(size_t){COUNT}, NULL, 1, &previous,
           &last);
    }
    OK(clEnqueueReadBuffer, queue, buffer, CL_TRUE, 0, sizeof(data), data, 1, &last, NULL);
    printf("%s %d\n", options, data[10]);
    return 0;
}
