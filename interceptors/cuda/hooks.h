/* What tracepoints/cuda.api calls around the driver's functions. */
#ifndef IPROF_CUDA_HOOKS_H
#define IPROF_CUDA_HOOKS_H

#include <string.h>

#include "cuda/api.h"
#include "interceptors/streams/graphs.h"
#include "interceptors/streams/launches.h"
#include "interceptors/streams/streams.h"

/* A driver older than our headers lacks some functions. */
#define CALL(name, ...) (REAL(name) ? REAL(name)(__VA_ARGS__) : CUDA_ERROR_NOT_SUPPORTED)

/* In the _ptsz and _ptds functions, stream 0 is the thread's own. */
#define CUDA_STREAM(stream) cuda_stream(stream, strstr(__func__, "_pt"))

static inline void *cuda_stream(CUstream stream, bool is_per_thread)
{
    return stream ? stream : is_per_thread ? STREAM_PER_THREAD : STREAM_LEGACY;
}

#define cuda_command_begin streams_command_begin
#define cuda_command_end streams_command_end

/* Each of these fits several generations of a struct. */
#define CUDA_SHAPE_IN(p)                                                                      \
    LAUNCH_SHAPE((p)->gridDimX, (p)->gridDimY, (p)->gridDimZ, (p)->blockDimX, (p)->blockDimY, \
                 (p)->blockDimZ)
#define CUDA_DIRECTION_IN(p) cuda_direction((p)->srcMemoryType, (p)->dstMemoryType)
#define CUDA_BYTES_IN(p) ((uint64_t)(p)->WidthInBytes * (p)->Height * (p)->Depth)
#define CUDA_FILL_IN(p) \
    graph_transfer(IPROF_FILL, (uint64_t)(p)->elementSize *(p)->width *(p)->height)
#define CUDA_CHILD(graph) ((struct graph_node){.child = (graph)})

/* contexts.c */
void cuda_context_ending(CUcontext context);
void cuda_green_context_ending(void *green_context);
void cuda_primary_retained(CUdevice device, CUcontext context);
void cuda_primary_releasing(CUdevice device);
void cuda_primary_ending(CUdevice device);
void cuda_report_properties(void);

/* kernels.c */
CUstream cuda_stream_in(const CUlaunchConfig *config);
void cuda_launched(struct iprof_command *command, CUfunction kernel, struct launch_shape shape,
                   void **pointers, void **extra);
void cuda_kernel_named(void *kernel, const char *name);
void cuda_kernel_renamed(CUfunction function, CUkernel kernel);
void cuda_kernels_ending(void);
void cuda_code_loaded(const void *image, const char *path);

/* transfers.c */
enum iprof_direction cuda_direction(CUmemorytype from, CUmemorytype to);
uint64_t cuda_sum(const size_t *sizes, size_t count);
uint64_t cuda_batch_bytes(const void *operations, size_t count);
struct graph_node cuda_node_with(const void *parameters);

#endif
