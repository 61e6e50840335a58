/* The table of backends, generated from the annotation files. */
#ifndef IPROF_BACKENDS_H
#define IPROF_BACKENDS_H

#include <stdbool.h>
#include <stddef.h>

struct backend {
    const char *name;             /* as in --backends */
    const char *api;              /* as in the names of its files */
    const char *title;            /* as in a sentence */
    const char *library;          /* the runtime's file name, up to ".so" */
    const char *needs;            /* what to install in order to build it */
    const char *needs_shared;     /* why a program may not load the library, or "" */
    const char *const *providers; /* ends with NULL */
    int level;
    bool is_built, is_default;
};

static const struct backend backends[] = {
#include "backends.inc"
};

#define BACKEND_COUNT (sizeof(backends) / sizeof(backends[0]))

/* A shim's file name, and the name by which it asks for the runtime behind it. */
#define SHIM_FORMAT "libiprof-%s.so"
#define RUNTIME_ALIAS_FORMAT "libiprof-runtime-%s.so"

#endif
