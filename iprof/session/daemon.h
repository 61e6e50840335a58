/* Starts, watches and ends LTTng's session daemon and the processes that it starts. */
#ifndef IPROF_DAEMON_H
#define IPROF_DAEMON_H

#include <glib.h>

#include "session.h"

/* NULL once it takes commands; otherwise why not. */
char *daemon_start(struct session *session);

/* In a child: runs one of LTTng's daemons, as their user and in their process group. */
G_GNUC_NORETURN void daemon_execute(const struct session *session, const char *path,
                                    char *const *argv);

void daemon_kill(const struct session *session);

/* A zeroed one is ready for use. */
struct health {
    pid_t consumer;
    guint64 written_bytes;
    gint64 stuck_since_us;
};

/* NULL, or why the recording cannot go on. */
const char *daemon_check(const struct session *session, struct health *health);

#endif
