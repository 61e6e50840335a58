"""A pyopencl program; with an argument, in a pool of that many processes."""

import multiprocessing
import sys

import numpy
import pyopencl


def saxpy(a):
    context = pyopencl.Context(pyopencl.get_platforms()[0].get_devices()[:1])
    queue = pyopencl.CommandQueue(context)
    source = "kernel void saxpy(float a, global float *y) { y[get_global_id(0)] *= a; }"
    y = numpy.arange(1000, dtype=numpy.float32)
    buffer = pyopencl.Buffer(context, pyopencl.mem_flags.READ_WRITE, y.nbytes)
    pyopencl.enqueue_copy(queue, buffer, y)
    pyopencl.Program(context, source).build().saxpy(queue, y.shape, None, numpy.float32(a), buffer)
    pyopencl.enqueue_copy(queue, y, buffer)
    return float(y.sum())


if __name__ == "__main__":
    if len(sys.argv) > 1:
        with multiprocessing.Pool(int(sys.argv[1]), maxtasksperchild=1) as pool:
            print(pool.map(saxpy, range(int(sys.argv[1])), chunksize=1))
    else:
        print(saxpy(2))
