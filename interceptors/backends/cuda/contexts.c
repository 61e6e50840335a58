/* Hooks for the destruction of CUDA contexts, and reports of device names and properties. */
#include "hooks.h"
#include "interceptors/capture/details.h"
#include "interceptors/core/settings.h"

enum { MAX_DEVICES = 256 };

static struct primary {
    CUcontext context;
    int references;
} primaries[MAX_DEVICES];

static struct primary *primary_of(CUdevice device)
{
    return device >= 0 && device < MAX_DEVICES ? &primaries[device] : NULL;
}

void cuda_context_ending(CUcontext context)
{
    activity_context_ending();
    counting_context_ending();
    cuda_forget_stream_numbers();
    if (context)
        streams_context_ending(context, 0);
    cuda_kernels_ending();
}

void cuda_green_context_ending(void *green_context)
{
#ifdef HAVE_cuCtxFromGreenCtx
    CUcontext context;

    if (!CALL(cuCtxFromGreenCtx, &context, green_context))
        cuda_context_ending(context);
#else
    (void)green_context;
#endif
}

void cuda_primary_retained(CUdevice device, CUcontext context)
{
    struct primary *primary = primary_of(device);

    if (primary) {
        __atomic_store_n(&primary->context, context, __ATOMIC_RELAXED);
        __atomic_add_fetch(&primary->references, 1, __ATOMIC_RELAXED);
    }
}

void cuda_primary_ending(CUdevice device)
{
    struct primary *primary = primary_of(device);

    activity_context_ending();
    counting_context_ending();
    cuda_forget_stream_numbers();
    if (primary)
        streams_context_ending(__atomic_load_n(&primary->context, __ATOMIC_RELAXED),
                               (uint64_t)device);
    cuda_kernels_ending();
}

/* The runtime library can hold references that we never saw taken, so this may not be the last. */
void cuda_primary_releasing(CUdevice device)
{
    struct primary *primary = primary_of(device);
    int left = primary ? __atomic_sub_fetch(&primary->references, 1, __ATOMIC_RELAXED) : 1;

    if (left < 0)
        __atomic_add_fetch(&primary->references, 1, __ATOMIC_RELAXED);
    if (left <= 0)
        cuda_primary_ending(device);
}

void cuda_primary_changed(struct iprof_name *function, CUdevice device, bool was_reset)
{
    struct primary *primary = primary_of(device);
    unsigned flags;
    int is_active;

    if (primary && (was_reset ||
                    (!CALL(cuDevicePrimaryCtxGetState, device, &flags, &is_active) && !is_active)))
        iprof_report_free(function, IPROF_FREE_OWNER,
                          (uintptr_t)__atomic_load_n(&primary->context, __ATOMIC_RELAXED));
}

static void report_device_properties(CUdevice device)
{
#define ATTRIBUTE(name)                   \
    {                                     \
        CU_DEVICE_ATTRIBUTE_##name, #name \
    }
    static const struct {
        CUdevice_attribute attribute;
        const char *key;
    } attributes[] = {
        ATTRIBUTE(COMPUTE_CAPABILITY_MAJOR),
        ATTRIBUTE(COMPUTE_CAPABILITY_MINOR),
        ATTRIBUTE(MULTIPROCESSOR_COUNT),
        ATTRIBUTE(CLOCK_RATE),
        ATTRIBUTE(MEMORY_CLOCK_RATE),
        ATTRIBUTE(GLOBAL_MEMORY_BUS_WIDTH),
        ATTRIBUTE(L2_CACHE_SIZE),
        ATTRIBUTE(WARP_SIZE),
        ATTRIBUTE(MAX_THREADS_PER_BLOCK),
        ATTRIBUTE(MAX_SHARED_MEMORY_PER_BLOCK),
        ATTRIBUTE(ASYNC_ENGINE_COUNT),
        ATTRIBUTE(PCI_DOMAIN_ID),
        ATTRIBUTE(PCI_BUS_ID),
        ATTRIBUTE(PCI_DEVICE_ID),
    };
    char text[256] = "";
    size_t memory_bytes;
    int value;

    (void)CALL(cuDeviceGetName, text, sizeof(text) - 1, device);

    struct iprof_name *name = iprof_name(&backend, text);

    if (!CALL(cuDriverGetVersion, &value))
        iprof_report_property(name, (uint64_t)device, "DRIVER_VERSION", "%d", value);
    if (!CALL(cuDeviceTotalMem_v2, &memory_bytes, device))
        iprof_report_property(name, (uint64_t)device, "TOTAL_MEMORY", "%zu", memory_bytes);
    for (size_t i = 0; i < sizeof(attributes) / sizeof(*attributes); i++)
        if (!CALL(cuDeviceGetAttribute, &value, attributes[i].attribute, device))
            iprof_report_property(name, (uint64_t)device, attributes[i].key, "%d", value);
}

void cuda_report_properties(void)
{
    static bool is_done;
    CUdevice device;
    int count = 0;

    if (!iprof_wants(IPROF_PROPERTIES) || __atomic_exchange_n(&is_done, true, __ATOMIC_RELAXED))
        return;
    (void)CALL(cuDeviceGetCount, &count);
    for (int i = 0; i < count; i++)
        if (!CALL(cuDeviceGet, &device, i))
            report_device_properties(device);
}
