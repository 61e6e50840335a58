// Waits for a kernel that is stuck for six seconds, among innocent ones. asking.py runs it.
#include <unistd.h>

#include <cstdio>

extern "C" __global__ void innocent()
{
}

extern "C" __global__ void stuck()
{
    long start_ns, now_ns;

    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start_ns));
    do
        asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now_ns));
    while (now_ns - start_ns < 6000000000);
}

int main()
{
    for (int i = 0; i < 50; i++)
        innocent<<<1, 1>>>();
    cudaDeviceSynchronize();
    sleep(1);
    stuck<<<1, 1>>>(); // fault: sticks
    for (int i = 0; i < 3; i++)
        innocent<<<1, 1>>>();
    puts("waiting");
    fflush(stdout);
    return cudaDeviceSynchronize() != cudaSuccess; // fault: waits
}
