#pragma once

#include "filters.h"

namespace filters {

template <class Filter, int Radius>
__global__ void slide(const float* in, float* out, int count) {
  const int at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at >= count) return;
  float window[2 * Radius + 1];
#pragma unroll
  for (int i = 0; i <= 2 * Radius; ++i) window[i] = in[min(max(at + i - Radius, 0), count - 1)];
  out[at] = Filter::of(window);
}

/// Each radius up to `Widest` has a kernel of its own, which keeps the window in registers.
template <class Filter, int Widest>
void launch(const float* in, float* out, int count, int radius) {
  if (radius == Widest) {
    slide<Filter, Widest><<<(count + 127) / 128, 128>>>(in, out, count);
  } else if constexpr (Widest > 1) {
    launch<Filter, Widest - 1>(in, out, count, radius);
  }
}

template <class Filter, int Widest>
int apply(float* values, int count, int radius) {
  if (radius < 1 || radius > Widest) return cudaErrorInvalidValue;
  const size_t bytes = sizeof(float) * count;
  float* both = nullptr;
  if (const cudaError_t error = cudaMalloc(&both, 2 * bytes)) return error;
  cudaMemcpy(both, values, bytes, cudaMemcpyHostToDevice);
  launch<Filter, Widest>(both, both + count, count, radius);
  cudaMemcpy(values, both + count, bytes, cudaMemcpyDeviceToHost);
  cudaFree(both);
  return cudaGetLastError();
}

}  // namespace filters
