/* The loader wants every table; those that ze.c does not fill stay empty. */
#define TABLE(name)                      \
    __attribute__((weak)) int name(void) \
    {                                    \
        return 0;                        \
    }
#include "ze_tables.inc"
