#include "thread_storage.h"

#include <stdio.h>

#include "elf_file.h"
#include "restart.h"
#include "tunables.h"

/* Begins what a restart adds to the tunables. glibc passes over names that it does not know. */
#define RESTART_MARK "iprof.room="

static size_t room_bytes = ADDED_ROOM_BYTES, needed_bytes;
static size_t most_alignment = 64; /* glibc's, unless the program's own file asks for more */
static bool has_allocator;

/* glibc has read the tunables by now, and children are not to inherit the larger room. */
void thread_storage_start(void)
{
    char *tunables = getenv(TUNABLES), *mark = tunables ? strstr(tunables, RESTART_MARK) : NULL;

    if (mark) {
        room_bytes = strtoul(mark + strlen(RESTART_MARK), NULL, 10);
        *(mark > tunables ? mark - 1 : mark) = '\0';
    }
}

static void restart_with_room(size_t bytes)
{
    const char *old = getenv(TUNABLES) ? getenv(TUNABLES) : "";
    char *tunables;

    if (asprintf(&tunables, "%s%s" RESTART_MARK "%zu:" ROOM_TUNABLE "%zu", old, *old ? ":" : "",
                 bytes, tuned_room(old) + bytes - ADDED_ROOM_BYTES) > 0) {
        restart_with(TUNABLES, tunables);
        free(tunables);
    }
}

/* Every library counts, as it would without us, since any other may reach its variables as static
 * ones. Nothing reaches ours in that way. */
static void admit_library(const char *path, const struct elf_file *file, bool is_allocator)
{
    const char *soname = elf_soname(file);

    if (strstr(soname, "libiprof-") || strstr(soname, "liblttng-ust"))
        return;
    if (is_allocator && !elf_needs_static_storage(file))
        restart_untraced(path, "with an audit library, its malloc would call itself without end");
    if (file->storage_alignment > most_alignment && elf_needs_static_storage(file))
        restart_untraced(path, "with an audit library, glibc cannot align its threads' variables");
    needed_bytes += file->storage_bytes + file->storage_alignment;
    if (needed_bytes > room_bytes)
        restart_with_room(needed_bytes + ADDED_ROOM_BYTES);
}

void thread_storage_admit(const char *path)
{
    struct elf_file file;

    if (elf_open(&file, *path ? path : "/proc/self/exe") != ELF_NATIVE)
        return;

    bool is_allocator = !has_allocator && elf_defines(&file, "malloc");

    has_allocator |= is_allocator;
    if (!*path && file.storage_alignment > most_alignment)
        most_alignment = file.storage_alignment;
    /* The C library's storage is always static, though not every linker flags that. */
    if (*path && file.storage_bytes)
        admit_library(path, &file, is_allocator && !strstr(elf_soname(&file), "libc.so"));
    elf_close(&file);
}
