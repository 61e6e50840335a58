/* A layer for OpenCL's loader that counts calls, independently of iprof, into the file $COUNTS. */
#include <stdio.h>
#include <stdlib.h>

#include "opencl_layer.h"

/* No OpenCL function takes more arguments, or any that is not an integer or a pointer. */
#define PARAMETERS                                                                          \
    long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k, \
        long l, long m, long n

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

static void fill_table(cl_icd_dispatch *ours)
{
#define SLOT(name) ours->name = (void *)counted_##name;
#include "opencl_slots.inc"
}
