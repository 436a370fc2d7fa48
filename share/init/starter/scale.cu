#include <cuda_runtime.h>

namespace {

__global__ void scale_kernel(float* values, int count, float factor) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < count) values[index] *= factor;
}

}  // namespace

/// Multiplies `count` values in the GPU's memory by `factor`. Returns a cudaError_t.
extern "C" int scale(float* values, int count, float factor) {
  constexpr int threads = 256;
  if (count > 0) scale_kernel<<<(count + threads - 1) / threads, threads>>>(values, count, factor);
  const cudaError_t launch = cudaGetLastError();
  return launch != cudaSuccess ? launch : cudaDeviceSynchronize();
}
