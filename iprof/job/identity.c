#include "identity.h"

#include <string.h>
#include <unistd.h>

#include "iprof/message.h"
#include "tracepoints/launchers.h"

static pid_t parent_of(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/stat", pid), *status = NULL;
    const char *name_end =
        g_file_get_contents(path, &status, NULL, NULL) ? strrchr(status, ')') : NULL;

    return name_end && strlen(name_end) > 4 ? (pid_t)g_ascii_strtoll(name_end + 4, NULL, 10) : 0;
}

/* The proxy above each rank was told the host and port on which the job's one mpiexec listens. */
static void add_proxy_address(GString *words)
{
    for (pid_t pid = getppid(); pid > 1 && !words->len; pid = parent_of(pid)) {
        g_autofree char *path = g_strdup_printf("/proc/%d/cmdline", pid), *line = NULL;
        size_t size = 0;

        g_file_get_contents(path, &line, &size, NULL);
        for (const char *word = line; size && word + strlen(word) + 1 < line + size;
             word += strlen(word) + 1)
            if (!strcmp(word, "--control-port") || !strcmp(word, "--pgid"))
                g_string_append_printf(words, "%s\n", word + strlen(word) + 1);
    }
}

struct job job_identify(void)
{
    const struct launcher *launcher = launcher_find();
    g_autoptr(GString) words = g_string_new(NULL);

    if (!launcher)
        return (struct job){0};

    struct job job = {launcher_number(launcher->rank), launcher_number(launcher->size),
                      launcher_number(launcher->local_size)};

    if (job.size == 1)
        return job;
    for (size_t i = 0; i < MOST_JOB_VARIABLES && launcher->job[i]; i++)
        if (g_getenv(launcher->job[i]))
            g_string_append_printf(words, "%s\n", g_getenv(launcher->job[i]));
    if (!words->len)
        add_proxy_address(words);

    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, words->str, -1);

    if (words->len)
        g_strlcpy(job.id, hash, sizeof(job.id));
    else if (!job.rank)
        say("this launcher does not say which job a rank is of, so each works alone; iprof -r "
            "merges their traces");
    return job;
}
