#include "record.h"

#include <stdlib.h>

#include "launch.h"
#include "message.h"
#include "run_file.h"
#include "session/session.h"
#include "store.h"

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

    program_find(&program, options);
    session_find_daemon(&session);
    store_create(&store, options);

    g_autofree char *failure = session_start(&session, options, store.path);

    if (failure) {
        store_abandon(&store);
        die("%s", failure);
    }
    program_join_session(&program, session.home, store.path);
    debug("running %s", program.path);

    struct outcome outcome = launch(&program);

    debug("the program ended with status %d", outcome.status);
    note_outcome(store.path, &program, &outcome);
    session_finish(&session);
    if (!outcome.has_started) {
        store_abandon(&store);
        exit(outcome.status);
    }
    g_strfreev(program.environment);
    g_free(program.obstacle);
    g_free(program.path);
    *trace_directory = store.path;
    return outcome.status;
}
