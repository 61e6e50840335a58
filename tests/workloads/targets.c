/* OpenMP's target constructs, and a copy from one device to another. */
#include <stddef.h>
#include <stdio.h>

void *omp_target_alloc(size_t size, int device);
void omp_target_free(void *memory, int device);
int omp_target_memcpy(void *to, const void *from, size_t size, size_t to_offset, size_t from_offset,
                      int to_device, int from_device);

int main(void)
{
    static int data[1000];

#pragma omp target enter data map(to : data) /* mapped */
    for (int round = 0; round < 3; round++) {
#pragma omp target map(alloc : data)
        data[0]++;
    }
#pragma omp target update from(data)
#pragma omp target exit data map(delete : data)

    void *first = omp_target_alloc(500, 0), *second = omp_target_alloc(500, 1);

    omp_target_memcpy(second, first, 500, 0, 0, 1, 0);
    omp_target_free(first, 0);
    printf("%d\n", data[0]);
    return 0;
}
