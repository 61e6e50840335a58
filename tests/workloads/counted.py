"""counted.py STEP...: launches kernels on the CUDA test driver.

A step is NAME:BLOCKS:TIMES, with `:elsewhere` to launch from another line; `stream`, which makes
a stream for the launches after it; `context`, which replaces the context; or `sleep`.
"""

import ctypes
import sys
import time

cuda = ctypes.CDLL("libcuda.so.1")
context, module, kernel, stream = (ctypes.c_void_p() for _ in range(4))
cuda.cuInit(0)
cuda.cuCtxCreate_v2(ctypes.byref(context), 0, 0)
cuda.cuModuleLoadData(ctypes.byref(module), b"image")
for step in sys.argv[1:]:
    if step == "stream":
        cuda.cuStreamCreate(ctypes.byref(stream), 1)
        continue
    if step == "context":
        cuda.cuCtxDestroy_v2(context)
        cuda.cuCtxCreate_v2(ctypes.byref(context), 0, 0)
        continue
    if step == "sleep":
        time.sleep(2.1)
        continue
    name, blocks, times, *elsewhere = step.split(":")
    cuda.cuModuleGetFunction(ctypes.byref(kernel), module, name.encode())
    launch = kernel, int(blocks), 1, 1, 32, 1, 1, 0, stream, None, None
    for _ in range(int(times)):
        if elsewhere:
            assert cuda.cuLaunchKernel(*launch) == 0  # elsewhere
        else:
            assert cuda.cuLaunchKernel(*launch) == 0  # here
sys.exit(cuda.cuCtxSynchronize())
