/* The summary as text. */
#ifndef IPROF_TABLES_H
#define IPROF_TABLES_H

#include "facts.h"
#include "summary.h"

/* `facts` may be NULL. A negative `max_name_size` never cuts a name. */
void write_tables(const struct summary *summary, const struct facts *facts, int64_t max_name_size,
                  struct view *view);

#endif
