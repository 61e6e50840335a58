/* The summary as JSON. docs/output.md describes its keys. */
#ifndef IPROF_REPORT_H
#define IPROF_REPORT_H

#include "facts.h"
#include "summary.h"

/* `facts` may be NULL. */
void write_json(const struct summary *summary, const struct facts *facts, struct view *view);

#endif
