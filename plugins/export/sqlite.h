/* sink.iprof.sqlite: the tables, and every call, command and transfer, as a database. */
#ifndef IPROF_SQLITE_H
#define IPROF_SQLITE_H

#include "plugins/view/sink.h"

extern const struct view_class sqlite_view;

#endif
