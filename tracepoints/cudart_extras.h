/* The functions that nvcc's generated code calls. The toolkit declares them for C++ only. */
#ifndef IPROF_CUDART_EXTRAS_H
#define IPROF_CUDART_EXTRAS_H

#include <cuda_runtime_api.h>

void __cudaRegisterFunction(void **fatCubinHandle, const void *hostFun, void *deviceFun,
                            const char *deviceName, int thread_limit, void *tid, void *bid,
                            void *bDim, void *gDim, void *wSize);
cudaError_t __cudaGetKernel(void **kernel, const void *func);
cudaError_t __cudaLaunchKernel(void *kernel, dim3 gridDim, dim3 blockDim, void **args,
                               size_t sharedMem, cudaStream_t stream);
cudaError_t __cudaLaunchKernel_ptsz(void *kernel, dim3 gridDim, dim3 blockDim, void **args,
                                    size_t sharedMem, cudaStream_t stream);

#endif
