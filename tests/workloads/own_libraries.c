/* own_libraries runtime-first|runtime-last LIBRARY:FUNCTION...: loads CUDA and libraries of its
 * own, whose functions return 42. Fails if a name leads to any other library or function. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <err.h>
#include <string.h>

static void use_runtime(void)
{
    void *runtime = dlopen("libcuda.so.1", RTLD_NOW | RTLD_GLOBAL);

    if (!runtime || ((int (*)(unsigned))dlsym(runtime, "cuInit"))(0))
        errx(1, "cannot start CUDA");
}

int main(int argc, char **argv)
{
    int is_first = !strcmp(argv[1], "runtime-first");

    if (is_first)
        use_runtime();
    for (int i = 2; i < argc; i++) {
        char *name = argv[i], *file = strsep(&name, ":");
        void *library = dlopen(file, RTLD_NOW | RTLD_GLOBAL);
        int (*function)(void) = library ? dlsym(library, name) : NULL;

        if (!function || function != dlsym(RTLD_DEFAULT, name) || function() != 42)
            errx(1, "%s of %s is not the program's own", name, file);
    }
    if (!is_first)
        use_runtime();
    return 0;
}
