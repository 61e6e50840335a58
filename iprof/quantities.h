/* Times, sizes and lists of ranks, as people type them. */
#ifndef IPROF_QUANTITIES_H
#define IPROF_QUANTITIES_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* A time needs its unit, unless it is 0. A size without one is in bytes. */
bool parse_time(const char *text, int64_t *time_ns);
bool parse_size(const char *text, int64_t *size_bytes);

/* A list is like "0,4-7". NULL and "-1" have every rank. */
bool ranks_are_valid(const char *list);
bool ranks_have(const char *list, int rank);
bool ranks_have_any(const char *list, int size);

/* Of sorted ints, as such a list. The caller frees it. */
char *ranks_text(const GArray *ranks);

#endif
