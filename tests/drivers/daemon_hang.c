/* Preloaded into LTTng's daemons: a thread that calls the function named by HANG_IN sleeps for
 * ever, as in a deadlock, while the others go on. */
#include <unistd.h>

int HANG_IN(void)
{
    for (;;)
        pause();
}
