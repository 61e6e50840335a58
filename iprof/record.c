#include "record.h"

#include <stdlib.h>

#include "extras.h"
#include "launch.h"
#include "message.h"
#include "run_file.h"
#include "session/session.h"
#include "store.h"
#include "viewer.h"

static void note_outcome(const char *directory, const struct program *program,
                         const struct outcome *outcome)
{
    if (program->obstacle)
        run_add_note(directory, program->obstacle);
    if (outcome->survivors) {
        g_autofree char *note =
            g_strdup_printf("%u of the program's processes were still running when the "
                            "recording ended; what they did later is missing",
                            outcome->survivors);

        run_add_note(directory, note);
    }
}

int record(const struct options *options, char **trace_directory)
{
    struct program program;
    struct session session;
    struct store store;
    struct extras extras;

    program_find(&program, options);
    session_find_daemon(&session);
    store_create(&store, options);

    char *failure = extras_prepare(&extras, &program, options, store.path);

    if (!failure)
        failure = session_start(&session, options, store.path);

    pid_t viewer = !failure && options->visualize ? viewer_start(&session) : 0;

    if (viewer < 0) {
        session_finish(&session);
        failure = "the program was not started; try without --visualize";
    }
    if (failure) {
        extras_abandon(&extras);
        store_abandon(&store);
        die("%s", failure);
    }
    program_join_session(&program, session.home, store.path);
    debug("running %s", program.path);

    struct outcome outcome = launch(&program);

    debug("the program ended with status %d", outcome.status);
    note_outcome(store.path, &program, &outcome);
    session_stop(&session);
    viewer_wait(viewer);
    session_finish(&session);
    if (!outcome.has_started) {
        extras_abandon(&extras);
        store_abandon(&store);
        exit(outcome.status);
    }
    extras_finish(&extras);
    g_strfreev(program.environment);
    g_free(program.obstacle);
    g_free(program.path);
    *trace_directory = store.path;
    return outcome.status;
}
