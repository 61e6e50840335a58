/* The command line. */
#ifndef IPROF_OPTIONS_H
#define IPROF_OPTIONS_H

#include <stdint.h>

#include "tracepoints/backends.h"
#include "tracepoints/settings.h"

enum mode { MODE_MINIMAL, MODE_DEFAULT, MODE_FULL, MODE_SUMMARY };

/* Strings point into argv. */
struct options {
    bool help, version, check, debug, replay;
    char **words; /* the program and its arguments, or the traces; ends with NULL */

    enum mode mode;
    bool full, profile, analysis, visualize;
    bool settings[IPROF_SETTINGS];
    int64_t dump_limit_bytes, first_iteration, last_iteration;
    const char *trace_output;
    const char *backend_list;
    bool wants_backend[BACKEND_COUNT];

    bool trace, extended, json, mangle, kernel_verbose, metadata;
    int64_t max_name_size;
    const char *analysis_output;
    bool stock_reader;
};

/* Exits on anything that it cannot accept. */
void options_parse(struct options *options, char **argv);
void options_print_help(void);

#endif
