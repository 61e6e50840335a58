// A consumer waits for a producer that is queued behind it. It gives up after some seconds.
#include <cstdio>

__device__ long now_ns()
{
    long time_ns;

    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time_ns));
    return time_ns;
}

__global__ void clear(int *is_ready)
{
    *is_ready = 0;
}

__global__ void produce(int *is_ready)
{
    *is_ready = 1;
}

__global__ void consume(volatile int *is_ready)
{
    for (long end_ns = now_ns() + 5000000000; !*is_ready && now_ns() < end_ns;)
        continue;
}

int main()
{
    int *is_ready;

    if (cudaMalloc(&is_ready, sizeof(*is_ready)))
        return fputs("there is no GPU\n", stderr), 1;
    produce<<<1, 1>>>(is_ready);
    consume<<<1, 1>>>(is_ready);

    clear<<<1, 1>>>(is_ready);
    consume<<<1, 1>>>(is_ready); // the cause
    produce<<<1, 1>>>(is_ready);
    return cudaDeviceSynchronize();
}
