/* A layer for OpenCL's loader that counts calls, independently of iprof, into the file $COUNTS. */
#include <CL/cl_layer.h>
#include <stdio.h>
#include <stdlib.h>

/* No OpenCL function takes more arguments, or any that is not an integer or a pointer. */
#define PARAMETERS                                                                          \
    long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k, \
        long l, long m, long n

static const cl_icd_dispatch *next;
static cl_icd_dispatch ours;

#define SLOT(name)                                                                               \
    static long count_##name;                                                                    \
    static long counted_##name(PARAMETERS)                                                       \
    {                                                                                            \
        __atomic_add_fetch(&count_##name, 1, __ATOMIC_RELAXED);                                  \
        return ((long (*)(PARAMETERS))(void *)next->name)(a, b, c, d, e, f, g, h, i, j, k, l, m, \
                                                          n);                                    \
    }
#include "opencl_slots.inc"
#undef SLOT

__attribute__((destructor)) static void report(void)
{
    FILE *file = getenv("COUNTS") ? fopen(getenv("COUNTS"), "a") : NULL;

    if (!file)
        return;
#define SLOT(name) fprintf(file, "%s %ld\n", #name, count_##name);
#include "opencl_slots.inc"
#undef SLOT
    fclose(file);
}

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
    next = target;
#define SLOT(name) ours.name = (void *)counted_##name;
#include "opencl_slots.inc"
    *count_out = count < sizeof(ours) / sizeof(void *) ? count : sizeof(ours) / sizeof(void *);
    *out = &ours;
    return CL_SUCCESS;
}
