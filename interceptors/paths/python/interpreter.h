/* Finds the CPython in this process, and says where its version keeps each field that we read. */
#ifndef IPROF_PYTHON_INTERPRETER_H
#define IPROF_PYTHON_INTERPRETER_H

#include <stdbool.h>
#include <stdint.h>

#include "snapshot.h"

/* The same in every version: an object's type, the length of a string, bytes or code object, and
 * the link between threads' states. */
enum { OBJECT_TYPE = 8, OBJECT_LENGTH = 16, BYTES_DATA = 32, STRING_STATE = 32, THREAD_NEXT = 8 };

enum line_table { LINES_LNOTAB, LINES_RANGES, LINES_LOCATIONS };

/* Offsets in bytes. A field that may be absent is then 0. */
struct python_layout {
    int minor;
    struct {
        uint16_t pthread, top;
        bool has_cframe; /* `top` leads to a record on the C stack, which has the frame */
        uint16_t cframe_top;
    } thread;
    struct {
        uint16_t previous, code, position;
        uint16_t owner; /* tells the interpreter's own entry frames from Python's */
        uint16_t state; /* a byte, in versions that keep ended frames in a list of their own */
        uint8_t running_state;
    } frame;
    struct {
        uint16_t size, file, name, first_line, lines;
        uint16_t version;         /* a number that no later code object has */
        uint16_t first_traceable; /* with it, bytecode follows the object and positions point in */
    } code;
    struct {
        uint16_t ascii, other; /* where the characters start */
    } string;
    enum line_table lines;
    uint16_t first_thread; /* in the interpreter's state, if shutdown frees that */
};

/* Written by iprof_python_find. */
extern struct iprof_python {
    struct python_layout layout;
    uintptr_t code_type, string_type, bytes_type;
    int (*is_running)(void); /* false before start-up, and once shutdown may free threads' states */
    uintptr_t (*own_thread)(void), (*main_interpreter)(void), (*first_thread)(uintptr_t);
    uint32_t tid_offset; /* in glibc's thread descriptor; 0 if unknown */
} iprof_python;

enum python_presence { PYTHON_ABSENT, PYTHON_UNKNOWN, PYTHON_KNOWN };

/* Remarks on an unknown interpreter. Takes the dynamic linker's lock. */
enum python_presence iprof_python_find(void);
void iprof_python_find_quietly(void);

/* Whether either has filled in `iprof_python`. */
bool iprof_python_is_found(void);

/* Adds a line to the summary's remarks. */
void iprof_paths_remark(const char *text);

/* A thread is the address of its PyThreadState, or 0 for none. */
static inline uintptr_t iprof_python_own_thread(void)
{
    return iprof_python.is_running() ? iprof_python.own_thread() : 0;
}

/* The main interpreter's thread after `thread`, or its first if that is 0. */
uintptr_t iprof_python_next_thread(struct iprof_snapshot *snapshot, uintptr_t thread);

/* 0 if the thread has ended. */
int32_t iprof_python_tid(struct iprof_snapshot *snapshot, uintptr_t thread);

#endif
