/* Reads the streams of some traces together, in the order of time, into an outlet. */
#ifndef IPROF_MERGE_H
#define IPROF_MERGE_H

#include "metadata.h"
#include "plugins/read/outlet.h"

struct input {
    char *directory;
    struct metadata metadata;
    enum metadata_state state;
};

/* Returns early once `*stop` is set. */
void merge_inputs(struct input *inputs, size_t count, struct outlet *outlet, const bool *stop);

#endif
