/* What tracepoints/opencl.api calls around the OpenCL functions. */
#ifndef IPROF_OPENCL_HOOKS_H
#define IPROF_OPENCL_HOOKS_H

#include "interceptors/common/command.h"
#include "opencl/api.h"

/* timing.c */
void opencl_command_begin(struct iprof_command *command, cl_command_queue queue, cl_event **event);
void opencl_command_end(struct iprof_command *command, bool succeeded);
void opencl_finished(cl_command_queue queue);
void opencl_harvest(void);

/* work.c */
void opencl_kernels_created(const cl_kernel *kernels, cl_uint count);
struct iprof_name *opencl_kernel_name(cl_kernel kernel);
void opencl_launched(struct iprof_command *command, cl_kernel kernel, cl_uint dimensions,
                     const size_t *global, const size_t *local);
/* Without an image, the region's width is in bytes. */
uint64_t opencl_region_bytes(cl_mem image, const size_t *region);

/* command_buffers.c */
void opencl_buffer_created(const void *buffer, cl_command_queue queue);
void opencl_buffer_records(struct iprof_command *command, const void *buffer);
cl_command_queue opencl_buffer_queue(const void *buffer, cl_uint count,
                                     const cl_command_queue *queues);
void opencl_buffer_enqueued(struct iprof_command *command, const void *buffer);

#endif
