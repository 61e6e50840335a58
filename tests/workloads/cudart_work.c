/* Makes the calls that nvcc would generate for one copy and one <<<>>> launch. */
#include "expect.h"
#include "tracepoints/cudart_extras.h"

int main(void)
{
    static char stub, host[1000];
    void *memory, *kernel;

    __cudaRegisterFunction(NULL, &stub, NULL, "_Z4stepPfi", -1, NULL, NULL, NULL, NULL, NULL);
    OK(cudaSetDevice, 0);
    OK(cudaMalloc, &memory, sizeof(host));
    OK(cudaMemcpy, memory, host, sizeof(host), cudaMemcpyHostToDevice);
    OK(__cudaGetKernel, &kernel, &stub);
    OK(__cudaLaunchKernel, kernel, (dim3){8, 1, 1}, (dim3){32, 1, 1}, NULL, 0, NULL);
    OK(cudaDeviceSynchronize);
    OK(cudaFree, memory);
    return 0;
}
