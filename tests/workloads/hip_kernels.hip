// The kernels of hip_work.hip, which also loads them as a module.
#include <hip/hip_runtime.h>

struct Triple {
    float x, y, z;
};

__global__ void advance(float *data, int count, Triple by)
{
    if (count == 1)
        data[0] += by.x;
}

extern "C" __global__ void plain(int count)
{
}
