"""Launches a CUDA kernel under each name that it is given, each one more often than the last."""

import ctypes
import sys

cuda = ctypes.CDLL("libcuda.so.1")
context, module, kernel = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_void_p()
assert not cuda.cuInit(0)
assert not cuda.cuCtxCreate_v2(ctypes.byref(context), 0, 0)
assert not cuda.cuModuleLoadData(ctypes.byref(module), b".version 7.0")
for count, name in enumerate(sys.argv[1:], 1):
    assert not cuda.cuModuleGetFunction(ctypes.byref(kernel), module, name.encode())
    for _ in range(count):
        assert not cuda.cuLaunchKernel(kernel, 1, 1, 1, 32, 1, 1, 0, None, None, None)
assert not cuda.cuCtxSynchronize()
