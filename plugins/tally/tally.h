/* sink.iprof.tally: the summary. */
#ifndef IPROF_TALLY_H
#define IPROF_TALLY_H

#include "plugins/view/sink.h"

extern const struct view_class tally_view;

#endif
