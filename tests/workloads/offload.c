/* An OpenMP program, which reaches the CUDA driver through LLVM's plugin. */
#include <stdio.h>

int main(void)
{
    static int data[1000];

    for (int round = 0; round < 3; round++) {
#pragma omp target teams distribute parallel for map(tofrom : data)
        for (int i = 0; i < 1000; i++)
            data[i] += i;
    }
    printf("%d\n", data[999]);
    return 0;
}
