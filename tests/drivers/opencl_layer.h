/* What OpenCL's loader asks of a layer. The file that includes this defines fill_table. */
#ifndef TESTS_OPENCL_LAYER_H
#define TESTS_OPENCL_LAYER_H

#include <CL/cl_layer.h>

static const cl_icd_dispatch *next;

/* The loader passes a call whose slot is left empty on to `next`. */
static void fill_table(cl_icd_dispatch *ours);

cl_int clGetLayerInfo(cl_layer_info name, size_t room, void *value, size_t *size)
{
    if (name != CL_LAYER_API_VERSION || (value && room < sizeof(cl_layer_api_version)))
        return CL_INVALID_VALUE;
    if (value)
        *(cl_layer_api_version *)value = CL_LAYER_API_VERSION_100;
    if (size)
        *size = sizeof(cl_layer_api_version);
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *target, cl_uint *count_out,
                   const cl_icd_dispatch **out)
{
    static cl_icd_dispatch ours;

    next = target;
    fill_table(&ours);
    *count_out = count < sizeof(ours) / sizeof(void *) ? count : sizeof(ours) / sizeof(void *);
    *out = &ours;
    return CL_SUCCESS;
}

#endif
