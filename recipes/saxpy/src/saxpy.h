#ifndef SAXPY_H
#define SAXPY_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Sets y[i] = a * x[i] + y[i] for arrays in host memory. Returns NULL, or else what went wrong. */
const char* saxpy(size_t count, float a, const float* x, float* y);

/* What the library computes with, such as "CUDA 12.6". */
const char* saxpy_backend(void);

#ifdef __cplusplus
}
#endif

#endif
