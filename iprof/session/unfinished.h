/* A process that dies inside a tracepoint leaves a packet that LTTng never delivers and never
 * mentions. This finds the signs of one. */
#ifndef IPROF_UNFINISHED_H
#define IPROF_UNFINISHED_H

#include "session.h"

/* Call it once the trace is whole on disk. */
void note_unfinished_packets(const struct session *session);

#endif
