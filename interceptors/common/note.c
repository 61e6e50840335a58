#include "note.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void iprof_note(const char *format, ...)
{
    const char *path = secure_getenv("IPROF_NOTES");
    char line[1024];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(line, sizeof(line), format, arguments);
    va_end(arguments);
    if (!path) {
        dprintf(STDERR_FILENO, "iprof: %s\n", line);
        return;
    }

    int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOFOLLOW);

    if (fd >= 0) {
        dprintf(fd, "%s\n", line);
        close(fd);
    }
}
