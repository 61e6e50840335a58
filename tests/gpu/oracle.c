/* The account that iprof's figures are checked against: a bare CUPTI client, which shares no code
 * with iprof. The driver loads it through CUDA_INJECTION64_PATH. Each process appends one line for
 * each record to the file $ORACLE: its kind, nanoseconds, bytes and name. */
#include <cupti_activity.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { BUFFER_BYTES = 4 << 20 };

static void request(uint8_t **buffer, size_t *size, size_t *most_records)
{
    *buffer = malloc(*size = BUFFER_BYTES);
    *most_records = 0;
}

static void write_record(FILE *to, const CUpti_Activity *record)
{
    const CUpti_ActivityKernel9 *kernel = (const void *)record;
    const CUpti_ActivityMemcpy5 *copy = (const void *)record;
    const CUpti_ActivityMemset4 *fill = (const void *)record;

    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
        fprintf(to, "kernel %lu 0 %s\n", kernel->end - kernel->start, kernel->name);
    else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY)
        fprintf(to, "transfer %lu %lu copy\n", copy->end - copy->start, copy->bytes);
    else if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET)
        fprintf(to, "transfer %lu %lu fill\n", fill->end - fill->start, fill->bytes);
}

static void complete(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size, size_t valid)
{
    const char *path = getenv("ORACLE");
    int fd = path ? open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600) : -1;
    char *text;
    FILE *lines = open_memstream(&text, &size);

    (void)context, (void)stream;
    for (CUpti_Activity *record = NULL;
         valid && !cuptiActivityGetNextRecord(buffer, valid, &record);)
        write_record(lines, record);
    fclose(lines);
    if (write(fd, text, size) != (ssize_t)size)
        abort();
    close(fd);
    free(text);
    free(buffer);
}

static void finish(void)
{
    cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
}

int InitializeInjection(void)
{
    if (cuptiActivityRegisterCallbacks(request, complete) ||
        cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) ||
        cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMCPY) ||
        cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMSET))
        abort();
    atexit(finish);
    return 1;
}
