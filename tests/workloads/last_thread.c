/* The main thread ends before another, which loads OpenCL if it is not loaded yet. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static pthread_t main_thread;

static void *open_runtime(void)
{
    return dlopen("libOpenCL.so.1", RTLD_NOW);
}

static void call(void)
{
    ((int (*)(void *))dlsym(open_runtime(), "clFlush"))(NULL);
}

static void *outlive(void *unused)
{
    pthread_join(main_thread, NULL);
    call();
    usleep(100000);
    printf("called ");
    return unused;
}

static void *call_cancelled(void *flush)
{
    pthread_cancel(pthread_self());
    ((int (*)(void *))flush)(NULL);
    return NULL;
}

static void say_exit(void)
{
    puts("exiting");
}

int main(int argc, char **argv)
{
    const char *how = argc > 1 ? argv[1] : "";
    pthread_t thread;
    int status;

    if (!strcmp(how, "cancelled")) {
        pthread_create(&thread, NULL, call_cancelled, dlsym(open_runtime(), "clFlush"));
        pthread_join(thread, NULL);
        call();
        return 0;
    }
    if (strcmp(how, "late") != 0)
        call();
    if (!strcmp(how, "child") && fork())
        return wait(&status) < 0 || status;
    atexit(say_exit);
    main_thread = pthread_self();
    pthread_create(&thread, NULL, outlive, NULL);
    pthread_exit(NULL);
}
