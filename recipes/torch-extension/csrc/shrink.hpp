#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

__host__ __device__ inline float shrink(float value, float threshold) {
  if (value > threshold) return value - threshold;
  return value < -threshold ? value + threshold : 0;
}

void launch_shrink(const float* input, float* output, std::int64_t count, float threshold, cudaStream_t stream);
