/* The driver's side of interceptors/streams/streams.h. */
#include "hooks.h"

bool stream_is_captured(void *stream)
{
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    CUresult result = CALL(cuStreamIsCapturing, stream, &status);

    /* The legacy stream while another captures: the call will fail, and must be the one to. */
    return result == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT ||
           (!result && status != CU_STREAM_CAPTURE_STATUS_NONE);
}

bool stream_locate(void *stream, struct stream_place *place)
{
    unsigned long long serial = 0;
    CUcontext context = NULL;

    if (CALL(cuStreamGetCtx, stream, &context) || !context)
        return false;
    *place = (struct stream_place){context, CALL(cuCtxGetId, context, &serial) ? 0 : serial};
    return true;
}

bool context_enter(void *context, intptr_t *was_pushed)
{
    CUcontext current = NULL;

    if (CALL(cuCtxGetCurrent, &current))
        return false;
    *was_pushed = current != context;
    return !*was_pushed || !CALL(cuCtxPushCurrent_v2, context);
}

void context_leave(intptr_t was_pushed)
{
    CUcontext context;

    if (was_pushed)
        (void)CALL(cuCtxPopCurrent_v2, &context);
}

uint64_t cuda_report_device(CUdevice device)
{
    char name[256] = "";

    if (!iprof_is_device_reported(&backend, (uint64_t)device) &&
        !CALL(cuDeviceGetName, name, sizeof(name) - 1, device))
        iprof_report_device(&backend, (uint64_t)device, name);
    return (uint64_t)device;
}

uint64_t context_report_device(void)
{
    CUdevice device;

    return CALL(cuCtxGetDevice, &device) ? 0 : cuda_report_device(device);
}

void *context_new_stream(void)
{
    CUstream stream;

    return CALL(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING) ? NULL : stream;
}

void *context_new_event(void)
{
    CUevent event;

    return CALL(cuEventCreate, &event, CU_EVENT_DEFAULT) ? NULL : event;
}

void stream_destroy(void *stream)
{
    (void)CALL(cuStreamDestroy_v2, stream);
}

void event_destroy(void *event)
{
    (void)CALL(cuEventDestroy_v2, event);
}

bool event_record(void *event, void *stream)
{
    return !CALL(cuEventRecord, event, stream);
}

enum iprof_progress event_query(void *event)
{
    CUresult result = CALL(cuEventQuery, event);

    /* Not permitted: the program called the driver from a host function. Another thread can ask. */
    if (result == CUDA_ERROR_NOT_READY || result == CUDA_ERROR_NOT_PERMITTED)
        return IPROF_RUNNING;
    return result ? IPROF_UNMEASURABLE : IPROF_MEASURED;
}

bool event_elapsed_ms(float *elapsed_ms, void *from, void *to)
{
#ifdef HAVE_cuEventElapsedTime_v2
    /* The first version takes over ten times as long. */
    if (REAL(cuEventElapsedTime_v2))
        return !REAL(cuEventElapsedTime_v2)(elapsed_ms, from, to);
#endif
    return !CALL(cuEventElapsedTime, elapsed_ms, from, to);
}

int capture_relax(void)
{
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;

    (void)CALL(cuThreadExchangeStreamCaptureMode, &mode);
    return (int)mode;
}

void capture_restore(int mode)
{
    if (mode != CU_STREAM_CAPTURE_MODE_RELAXED)
        (void)CALL(cuThreadExchangeStreamCaptureMode, &(CUstreamCaptureMode){mode});
}
