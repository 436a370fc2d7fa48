#include <hip/hip_runtime.h>

__global__ void saxpy_kernel(int n, float a, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}

// Returns a hipError_t.
extern "C" int saxpy(int n, float a, const float* x, float* y) {
  const size_t size = n * sizeof(float);
  float* device = nullptr;
  hipError_t status = hipMalloc(&device, 2 * size);
  if (status != hipSuccess) return status;
  status = hipMemcpy(device, x, size, hipMemcpyHostToDevice);
  if (status == hipSuccess) status = hipMemcpy(device + n, y, size, hipMemcpyHostToDevice);
  if (status == hipSuccess) {
    saxpy_kernel<<<(n + 255) / 256, 256>>>(n, a, device, device + n);
    status = hipGetLastError();
  }
  if (status == hipSuccess) status = hipMemcpy(y, device + n, size, hipMemcpyDeviceToHost);
  const hipError_t freed = hipFree(device);
  return status != hipSuccess ? status : freed;
}
