/* A function that the driver does not have: each call through an export table is traced as this. */
#ifndef IPROF_CUDA_EXTRAS_H
#define IPROF_CUDA_EXTRAS_H

#include <cuda.h>

long cuExportTableCall(CUuuid table, unsigned int slot, void *call);

#endif
