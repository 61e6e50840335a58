/* loader LIBRARY FLAGS TIMES FUNCTION...: loads a library and calls functions in it with zeros,
 * again and again. FLAGS has d for RTLD_DEEPBIND and g for RTLD_GLOBAL. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
    if (argc < 4)
        return 2;

    int flags = RTLD_NOW | (strchr(argv[2], 'd') ? RTLD_DEEPBIND : 0) |
                (strchr(argv[2], 'g') ? RTLD_GLOBAL : 0);

    for (long i = 0; i < strtol(argv[3], NULL, 10); i++) {
        void *library = dlopen(argv[1], flags);

        if (!library) {
            puts(dlerror());
            return 1;
        }
        for (int k = 4; k < argc; k++) {
            int (*function)(long, long, long, long) = dlsym(library, argv[k]);

            if (function)
                printf("%s: %d\n", argv[k], function(0, 0, 0, 0));
            else
                printf("%s: %s\n", argv[k], dlerror() ? "missing" : "missing without an error");
        }
        dlclose(library);
    }
    return 0;
}
