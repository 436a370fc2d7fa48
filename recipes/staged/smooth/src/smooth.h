#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/// Writes the binomial average of each of `count` values and its two neighbours. The first and last are copied.
void smooth_on_host(const float* input, float* output, int count);

/// The same, for arrays in the GPU's memory. Returns a cudaError_t.
int smooth_on_device(const float* input, float* output, int count);

#ifdef __cplusplus
}
#endif
