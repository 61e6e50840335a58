/* --visualize: a process that prints events while the program runs, from the session's relay. */
#ifndef IPROF_VIEWER_H
#define IPROF_VIEWER_H

#include "session/session.h"

/* Returns its pid once it is attached, so that it misses nothing; or -1 after a message. */
pid_t viewer_start(const struct session *session);

/* Once the session is destroyed, it ends by itself when it has printed all. */
void viewer_wait(pid_t viewer);

#endif
