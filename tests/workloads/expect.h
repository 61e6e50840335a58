/* A workload counts what it does as it does it, and writes the figures that the summary must show
 * to the file that $EXPECTED names. */
#ifndef TESTS_EXPECT_H
#define TESTS_EXPECT_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

void expect_call(const char *name, int has_failed);
/* A duration of 0 is not checked. */
void expect_command(const char *name, uint64_t duration_ns);
void expect_transfer(const char *name, uint64_t size_bytes);
void expect_write(void);

/* Runs the scenario that argv[1] names. The table ends with a row of zeros. */
struct scenario {
    const char *name;
    void (*run)(void);
};
int run_scenario(const struct scenario *scenarios, int argc, char **argv);
extern char **scenario_arguments;

__attribute__((noreturn)) void workload_failed(const char *file, int line, const char *what,
                                               long value);

#ifdef __cplusplus
}
#endif

#define REQUIRE(condition) \
    ((condition) ? (void)0 : workload_failed(__FILE__, __LINE__, #condition, 0))

/* After macros, so that cuMemAlloc counts as cuMemAlloc_v2. */
#define SYMBOL(function) SYMBOL_TEXT(function)
#define SYMBOL_TEXT(function) #function

/* Calls a function that returns a status, and requires that status. */
#define GIVES(wanted, is_error, function, ...)                     \
    do {                                                           \
        long given = (long)function(__VA_ARGS__);                  \
        if (given != (long)(wanted))                               \
            workload_failed(__FILE__, __LINE__, #function, given); \
        expect_call(SYMBOL(function), is_error);                   \
    } while (0)
#define OK(function, ...) GIVES(0, 0, function, __VA_ARGS__)
#define FAILS(status, function, ...) GIVES(status, 1, function, __VA_ARGS__)

/* A call that moves data, as one command. */
#define MOVES(size_bytes, duration_ns, function, ...)  \
    do {                                               \
        OK(function, __VA_ARGS__);                     \
        expect_command(SYMBOL(function), duration_ns); \
        expect_transfer(SYMBOL(function), size_bytes); \
    } while (0)

#endif
