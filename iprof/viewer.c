#include "viewer.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "graph.h"
#include "message.h"

static G_GNUC_NORETURN void view(const struct session *session, int attached)
{
    static const int ignored[] = {SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    g_autofree char *url =
        g_strdup_printf("net://127.0.0.1:%d/host/%s/%s", session->ports[PORT_LIVE],
                        g_get_host_name(), session_name(session));
    g_autofree char *cause = NULL;
    bt_value *parameters = bt_value_map_create();

    /* It shares the program's process group, and must outlast the program. */
    for (size_t i = 0; i < G_N_ELEMENTS(ignored); i++)
        signal(ignored[i], SIG_IGN);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    close(session->socket);
    must(bt_value_map_insert_bool_entry(parameters, "mangle", session->options->mangle));
    if (graph_run_live(url, &(struct view_request){"print", parameters, true}, attached, &cause) ==
        GRAPH_DONE)
        _exit(0);
    say("the live view failed: %s", cause);
    _exit(1);
}

pid_t viewer_start(const struct session *session)
{
    int attached[2];
    char word;

    if (pipe2(attached, O_CLOEXEC))
        return -1;

    pid_t viewer = fork();

    if (!viewer)
        view(session, attached[1]);
    close(attached[1]);
    if (viewer > 0 && read(attached[0], &word, 1) != 1) {
        waitpid(viewer, NULL, 0);
        viewer = -1;
    }
    close(attached[0]);
    return viewer;
}

void viewer_wait(pid_t viewer)
{
    if (viewer > 0)
        waitpid(viewer, NULL, 0);
}
