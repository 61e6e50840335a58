/* Records kernels' arguments as they are set, on request. */
#include "hooks.h"
#include "interceptors/common/details.h"
#include "interceptors/common/settings.h"

static void report(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    char name[256] = "", type[256] = "";

    if (REAL(clGetKernelArgInfo)) {
        REAL(clGetKernelArgInfo)(kernel, index, CL_KERNEL_ARG_NAME, sizeof(name) - 1, name, NULL);
        REAL(clGetKernelArgInfo)
        (kernel, index, CL_KERNEL_ARG_TYPE_NAME, sizeof(type) - 1, type, NULL);
    }
    iprof_report_argument(opencl_kernel_name(kernel),
                          &(struct iprof_argument){index, name, type, value, size});
}

void opencl_argument_set(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    if (iprof_wants(IPROF_ARGUMENTS))
        report(kernel, index, size, value);
    if (iprof_wants(IPROF_DUMP))
        opencl_dump_argument(kernel, index,
                             value && size == sizeof(cl_mem) ? *(void *const *)value : NULL, false);
}

void opencl_pointer_set(cl_kernel kernel, cl_uint index, const void *pointer)
{
    if (iprof_wants(IPROF_ARGUMENTS))
        report(kernel, index, sizeof(pointer), &pointer);
    if (iprof_wants(IPROF_DUMP))
        opencl_dump_argument(kernel, index, (void *)pointer, true);
}
