#include "binomial.cuh"
#include "smooth.h"

namespace {

__host__ __device__ float smoothed(const float* input, int index, int count) {
  const bool at_edge = index < binomial_radius || index >= count - binomial_radius;
  return at_edge ? input[index] : binomial(input + index);
}

__global__ void smooth_kernel(const float* input, float* output, int count) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < count) output[index] = smoothed(input, index, count);
}

}  // namespace

void smooth_on_host(const float* input, float* output, int count) {
  for (int index = 0; index < count; ++index) output[index] = smoothed(input, index, count);
}

int smooth_on_device(const float* input, float* output, int count) {
  constexpr int threads = 256;
  if (count > 0) smooth_kernel<<<(count + threads - 1) / threads, threads>>>(input, output, count);
  const cudaError_t launch = cudaGetLastError();
  return launch != cudaSuccess ? launch : cudaDeviceSynchronize();
}
