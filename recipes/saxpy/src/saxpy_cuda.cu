#include <cuda_runtime.h>

#include "saxpy.h"

#define TEXT_OF(macro) TEXT(macro)
#define TEXT(token) #token

__global__ void saxpy_kernel(size_t count, float a, const float* x, float* y) {
  const size_t i = static_cast<size_t>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < count) y[i] += a * x[i];
}

const char* saxpy(size_t count, float a, const float* x, float* y) {
  if (count == 0) return nullptr;
  const size_t bytes = count * sizeof(float);
  const unsigned block = 256;
  float* device = nullptr;
  cudaError_t status = cudaMalloc(&device, 2 * bytes);
  if (status == cudaSuccess) status = cudaMemcpy(device, x, bytes, cudaMemcpyHostToDevice);
  if (status == cudaSuccess) status = cudaMemcpy(device + count, y, bytes, cudaMemcpyHostToDevice);
  if (status == cudaSuccess) {
    saxpy_kernel<<<(count + block - 1) / block, block>>>(count, a, device, device + count);
    status = cudaGetLastError();
  }
  if (status == cudaSuccess) status = cudaMemcpy(y, device + count, bytes, cudaMemcpyDeviceToHost);
  cudaFree(device);
  return status == cudaSuccess ? nullptr : cudaGetErrorString(status);
}

const char* saxpy_backend() {
  return "CUDA " TEXT_OF(__CUDACC_VER_MAJOR__) "." TEXT_OF(__CUDACC_VER_MINOR__);
}
