#include "expect.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { HOST, DEVICE, TRAFFIC, TABLES, MOST_ROWS = 128 };

static struct row {
    const char *name;
    uint64_t count, amount;
} tables[TABLES][MOST_ROWS];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

char **scenario_arguments;

static void add(int table, const char *name, uint64_t amount)
{
    struct row *row = tables[table];

    pthread_mutex_lock(&lock);
    while (row->name && strcmp(row->name, name) != 0)
        row++;
    REQUIRE(row < tables[table] + MOST_ROWS - 1);
    row->name = name;
    row->count++;
    row->amount += amount;
    pthread_mutex_unlock(&lock);
}

void expect_call(const char *name, int has_failed)
{
    add(HOST, name, has_failed != 0);
}

void expect_command(const char *name, uint64_t duration_ns)
{
    add(DEVICE, name, duration_ns);
}

void expect_transfer(const char *name, uint64_t size_bytes)
{
    add(TRAFFIC, name, size_bytes);
}

void expect_write(void)
{
    static const char *const names[] = {"host", "device", "traffic"};
    static const char *const amounts[] = {"error", "time", "bytes"};
    FILE *file = getenv("EXPECTED") ? fopen(getenv("EXPECTED"), "w") : NULL;

    if (!file)
        return;
    for (int table = 0; table < TABLES; table++) {
        fprintf(file, "%s\"%s\": {", table ? "}, " : "{", names[table]);
        for (const struct row *row = tables[table]; row->name; row++)
            fprintf(file, "%s\"%s\": {\"call\": %" PRIu64 ", \"%s\": %" PRIu64 "}",
                    row == tables[table] ? "" : ", ", row->name, row->count, amounts[table],
                    row->amount);
    }
    fputs("}}\n", file);
    fclose(file);
}

int run_scenario(const struct scenario *scenarios, int argc, char **argv)
{
    for (; argc > 1 && scenarios->name; scenarios++) {
        if (!strcmp(scenarios->name, argv[1])) {
            scenario_arguments = argv + 2;
            setvbuf(stdout, NULL, _IOLBF, 0);
            scenarios->run();
            expect_write();
            return 0;
        }
    }
    fprintf(stderr, "%s: no such scenario\n", argv[0]);
    return 2;
}

void workload_failed(const char *file, int line, const char *what, long value)
{
    fprintf(stderr, "%s:%d: %s gave %ld\n", file, line, what, value);
    _exit(99);
}
