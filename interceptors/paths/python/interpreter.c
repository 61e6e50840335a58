/* Relies on the layout of CPython's threads, frames and code objects, and on the place of the
 * thread id in glibc's thread descriptor, which glibc publishes for debuggers.
 *
 * Checked on CPython 3.9 to 3.14, and glibc 2.36 and 2.39. Guard: the version must be in the table,
 * the build must have the interpreter lock, and a code object must have the expected size. The
 * first stack is read through the kernel, and must be well formed (stack.c). Otherwise paths are
 * native. The thread id's place must give the caller's id, or no other thread is read. */
#include "interpreter.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "interceptors/base/safe_read.h"
#include "interceptors/base/table_lock.h"
#include "interceptors/core/names.h"
#include "interceptors/core/thread_state.h"
#include "versions.h"

enum { TYPE_BASIC_SIZE = 32 };

static const struct python_layout layouts[] = {
    {9,
     {.pthread = 176, .top = 24},
     {.previous = 24, .code = 32, .position = 104, .state = 116, .running_state = 1},
     {.size = 176, .file = 104, .name = 112, .first_line = 40, .lines = 120},
     {48, 72},
     LINES_LNOTAB,
     .first_thread = 8},
    {10,
     {.pthread = 176, .top = 24},
     {.previous = 24, .code = 32, .position = 96, .state = 108, .running_state = 0},
     {.size = 176, .file = 104, .name = 112, .first_line = 40, .lines = 120},
     {48, 72},
     LINES_RANGES,
     .first_thread = 8},
    {11,
     {.pthread = 152, .top = 56, .has_cframe = true, .cframe_top = 8},
     {.previous = 48, .code = 32, .position = 56},
     {184, 112, 120, 72, 136, .first_traceable = 168},
     {48, 72},
     .lines = LINES_LOCATIONS},
    {12,
     {.pthread = 136, .top = 56, .has_cframe = true, .cframe_top = 0},
     {.previous = 8, .code = 0, .position = 56, .owner = 70},
     {192, 112, 120, 68, 136, .version = 92, .first_traceable = 176},
     {40, 56},
     .lines = LINES_LOCATIONS},
    {13,
     {.pthread = 152, .top = 72},
     {.previous = 8, .code = 0, .position = 56, .owner = 70},
     {200, 112, 120, 68, 136, .version = 92, .first_traceable = 184},
     {40, 56},
     .lines = LINES_LOCATIONS},
    {14,
     {.pthread = 152, .top = 72},
     {.previous = 8, .code = 0, .position = 56, .owner = 74},
     {208, 112, 120, 68, 136, .version = 92, .first_traceable = 192},
     {40, 56},
     .lines = LINES_LOCATIONS},
};

_Static_assert(sizeof(layouts) / sizeof(*layouts) == PYTHON_NEWEST_MINOR - PYTHON_OLDEST_MINOR + 1,
               "versions.h must cover the layouts");

struct iprof_python iprof_python;
static bool is_found;

void iprof_paths_remark(const char *text)
{
    static const struct iprof_backend backend = {.name = "paths"};

    iprof_remark(&backend, text);
}

static int copy_libpython_name(struct dl_phdr_info *object, size_t size, void *name)
{
    (void)size;
    return strstr(object->dlpi_name, "/libpython") &&
           snprintf(name, PATH_MAX, "%s", object->dlpi_name) > 0;
}

/* A program may have loaded the interpreter with RTLD_LOCAL. The handle keeps it loaded. */
static void *open_interpreter(void)
{
    char name[PATH_MAX];

    if (dlsym(RTLD_DEFAULT, "Py_GetVersion") || !dl_iterate_phdr(copy_libpython_name, name))
        return RTLD_DEFAULT;
    return dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
}

static uint32_t find_tid_offset(void)
{
    const struct {
        uint32_t bits, count, offset;
    } *field = dlsym(RTLD_DEFAULT, "_thread_db_pthread_tid");

    return field && iprof_safe_read_count((const char *)pthread_self() + field->offset,
                                          sizeof(int32_t)) == (size_t)iprof_this_thread.tid
               ? field->offset
               : 0;
}

static bool describe(void *library, const char *version, struct iprof_python *python)
{
    long minor = strncmp(version, "3.", 2) ? 0 : strtol(version + 2, NULL, 10);

    *python = (struct iprof_python){
        .code_type = (uintptr_t)dlsym(library, "PyCode_Type"),
        .string_type = (uintptr_t)dlsym(library, "PyUnicode_Type"),
        .bytes_type = (uintptr_t)dlsym(library, "PyBytes_Type"),
        .is_running = dlsym(library, "Py_IsInitialized"),
        .own_thread = dlsym(library, "PyGILState_GetThisThreadState"),
        .main_interpreter = dlsym(library, "PyInterpreterState_Main"),
        .first_thread = dlsym(library, "PyInterpreterState_ThreadHead"),
        .tid_offset = find_tid_offset(),
    };
    for (size_t i = 0; i < sizeof(layouts) / sizeof(*layouts); i++)
        if (layouts[i].minor == minor)
            python->layout = layouts[i];
    return sizeof(void *) == 8 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ &&
           python->layout.minor && python->code_type && python->string_type && python->bytes_type &&
           python->is_running && python->own_thread && python->main_interpreter &&
           python->first_thread &&
           iprof_safe_read_count((const char *)python->code_type + TYPE_BASIC_SIZE,
                                 sizeof(size_t)) == python->layout.code.size;
}

static enum python_presence find(bool remarks)
{
    void *library = open_interpreter();
    const char *(*get_version)(void) = dlsym(library, "Py_GetVersion");
    bool is_free_threaded = dlsym(library, "_Py_MergeZeroLocalRefcount");
    struct iprof_python python;
    char version[32] = "", text[192];

    if (!get_version)
        get_version = dlsym(library, "PyPy_GetVersion");
    if (get_version)
        snprintf(version, sizeof(version), "%s", get_version());

    bool is_known = get_version && !is_free_threaded && describe(library, version, &python);

    dlerror();
    if (is_known) {
        /* Threads that launch for the first time together all come here. */
        iprof_lock();
        if (!iprof_python.layout.minor)
            iprof_python = python;
        __atomic_store_n(&is_found, true, __ATOMIC_RELEASE);
        iprof_unlock();
        return PYTHON_KNOWN;
    }
    if (!get_version)
        return PYTHON_ABSENT;
    snprintf(text, sizeof(text),
             "Call paths are native only: iprof reads CPython 3.9 to 3.14 with the interpreter "
             "lock, and this is %s Python %.*s",
             is_free_threaded ? "free-threaded" : "an unknown build of", (int)strcspn(version, " "),
             version);
    if (remarks)
        iprof_paths_remark(text);
    return PYTHON_UNKNOWN;
}

enum python_presence iprof_python_find(void)
{
    return find(true);
}

void iprof_python_find_quietly(void)
{
    find(false);
}

bool iprof_python_is_found(void)
{
    return __atomic_load_n(&is_found, __ATOMIC_ACQUIRE);
}

uintptr_t iprof_python_next_thread(struct iprof_snapshot *snapshot, uintptr_t thread)
{
    uintptr_t next;

    if (thread)
        return PEEK(snapshot, next, thread + THREAD_NEXT) ? next : 0;

    uintptr_t interpreter = iprof_python.is_running() ? iprof_python.main_interpreter() : 0;

    if (!interpreter)
        return 0;
    if (!iprof_python.layout.first_thread)
        return iprof_python.first_thread(interpreter);
    return PEEK(snapshot, next, interpreter + iprof_python.layout.first_thread) ? next : 0;
}

/* CPython's own copy of the id is missing before 3.11, and in some releases stale after a fork. */
int32_t iprof_python_tid(struct iprof_snapshot *snapshot, uintptr_t thread)
{
    uintptr_t descriptor;
    int32_t tid;

    return iprof_python.tid_offset &&
                   PEEK(snapshot, descriptor, thread + iprof_python.layout.thread.pthread) &&
                   PEEK(snapshot, tid, descriptor + iprof_python.tid_offset) && tid > 0
               ? tid
               : 0;
}
