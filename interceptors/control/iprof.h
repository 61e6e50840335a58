/* Names regions of a program for iprof, and pauses the recording.
 *
 *     iprof_push("solve");  ...  iprof_pop();
 *     iprof_pause();        ...  iprof_resume();
 *
 * There is nothing to link. Outside iprof each call tests one variable and returns. Regions nest
 * within a thread; a pause holds for the whole process. For C and C++, with GCC or Clang. */
#ifndef IPROF_H
#define IPROF_H

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

enum { IPROF_DO_PUSH, IPROF_DO_POP, IPROF_DO_PAUSE, IPROF_DO_RESUME };

typedef void iprof_control_function(int action, const char *name);

/* Weak, so that they need no -ldl. */
static void *iprof_dlopen(const char *, int) __attribute__((weakref("dlopen")));
static void *iprof_dlsym(void *, const char *) __attribute__((weakref("dlsym")));

static __attribute__((noinline, cold, unused)) iprof_control_function *iprof_find_control(void)
{
    const char *path = getenv("IPROF_CONTROL_LIBRARY");
    int saved_errno = errno;
    void *library = path && iprof_dlopen ? iprof_dlopen(path, RTLD_NOW) : NULL;
    union {
        void *address;
        iprof_control_function *function;
    } found;

    found.address = library ? iprof_dlsym(library, "iprof_control_1") : NULL;
    errno = saved_errno;
    return found.function;
}

static __inline__ void iprof_control(int action, const char *name)
{
    static iprof_control_function *known;
    static int is_absent;
    iprof_control_function *control;

    if (__builtin_expect(__atomic_load_n(&is_absent, __ATOMIC_RELAXED), 1))
        return;
    control = __atomic_load_n(&known, __ATOMIC_ACQUIRE);
    if (!control) {
        control = iprof_find_control();
        __atomic_store_n(&known, control, __ATOMIC_RELEASE);
        __atomic_store_n(&is_absent, !control, __ATOMIC_RELAXED);
    }
    if (control)
        control(action, name);
}

static __inline__ void iprof_push(const char *name)
{
    iprof_control(IPROF_DO_PUSH, name);
}

static __inline__ void iprof_pop(void)
{
    iprof_control(IPROF_DO_POP, NULL);
}

static __inline__ void iprof_pause(void)
{
    iprof_control(IPROF_DO_PAUSE, NULL);
}

static __inline__ void iprof_resume(void)
{
    iprof_control(IPROF_DO_RESUME, NULL);
}

#endif
