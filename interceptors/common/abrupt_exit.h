/* Python's worker processes, among others, end with _exit. This saves what they still hold. */
#ifndef IPROF_ABRUPT_EXIT_H
#define IPROF_ABRUPT_EXIT_H

/* Like atexit, for this process and not its children. The handler must be safe in a signal's
 * handler. There is room for four. */
void iprof_at_abrupt_exit(void (*handler)(void));

#endif
