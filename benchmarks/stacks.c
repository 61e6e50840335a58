/* stacks COUNT plain|backtrace: allocates and frees, deep in a stack, and prints the nanoseconds
 * for each time. With `backtrace` it takes the stacks itself, one for each of the two calls as
 * --memory does. */
#include <execinfo.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "benchmarks/setup.h"

enum { DEPTH = 16, MOST_FRAMES = 64 };

static bool takes_stack;

static __attribute__((noinline)) void descend(int depth)
{
    void *frames[MOST_FRAMES];

    if (depth) {
        descend(depth - 1);
    } else {
        for (int i = 0; i < 2 && takes_stack; i++)
            backtrace(frames, MOST_FRAMES);
        clReleaseMemObject(clCreateBuffer(context, 0, 64, NULL, NULL));
    }
    __asm__ volatile(""); /* no tail call */
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;

    long count = strtol(argv[1], NULL, 10);

    takes_stack = !strcmp(argv[2], "backtrace");
    make_kernel();
    descend(DEPTH);

    int64_t start_ns = now_ns();

    for (long i = 0; i < count; i++)
        descend(DEPTH);
    printf("%f\n", (double)(now_ns() - start_ns) / (double)count);
    return 0;
}
