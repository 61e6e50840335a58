/* The rest of the CUDA test driver: a refusal for each function that cuda.c lacks, and look-ups by
 * name. As in the real driver, a look-up does not give the exported function's address.
 *
 * $TEST_LOOKUPS names a file for the look-ups that succeed.
 * While `test_driver_echoes` is set, a looked-up function only prints its name. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NOT_SUPPORTED = 801, PER_THREAD = 2, FUTURE_VERSION = 99000 };

#define PARAMETERS                                                                          \
    long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k, \
        long l, long m, long n

int test_driver_echoes;

/* cuda_variants.inc has VARIANT(name, first version, whether per-thread, symbol), oldest first. */
#define VARIANT(name, version, is_per_thread, symbol)                                        \
    static int refuse_##symbol(void)                                                         \
    {                                                                                        \
        return NOT_SUPPORTED;                                                                \
    }                                                                                        \
    int weak_##symbol(PARAMETERS) __asm__(#symbol)                                           \
        __attribute__((weak, alias("refuse_" #symbol)));                                     \
    static int found_##symbol(PARAMETERS)                                                    \
    {                                                                                        \
        return test_driver_echoes ? (puts(#symbol), NOT_SUPPORTED)                           \
                                  : weak_##symbol(a, b, c, d, e, f, g, h, i, j, k, l, m, n); \
    }
#include "cuda_variants.inc"
#undef VARIANT

static int from_the_future(void)
{
    return 4242;
}

static const struct variant {
    const char *name;
    int version, is_per_thread;
    void *function;
} variants[] = {
#define VARIANT(name, version, is_per_thread, symbol) \
    {#name, version, is_per_thread, found_##symbol},
#include "cuda_variants.inc"
    {"cuMemFree", FUTURE_VERSION, 0, from_the_future},
    {"cuInventedLater", FUTURE_VERSION, 0, from_the_future},
};

void *test_driver_look_up(const char *name, int version, unsigned long flags)
{
    const struct variant *best = NULL;

    for (const struct variant *v = variants; v < variants + sizeof(variants) / sizeof(*variants);
         v++)
        if (!strcmp(v->name, name) && v->version <= version &&
            (!v->is_per_thread || flags & PER_THREAD) &&
            (!best || v->is_per_thread >= best->is_per_thread))
            best = v;

    FILE *log = best && getenv("TEST_LOOKUPS") ? fopen(getenv("TEST_LOOKUPS"), "a") : NULL;

    if (log) {
        fprintf(log, "%s %d %lu\n", name, version, flags);
        fclose(log);
    }
    return best ? best->function : NULL;
}
