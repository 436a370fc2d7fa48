#include <cmath>
#include <memory>
#include <stdexcept>

#include "norm.hpp"

namespace {

constexpr unsigned threads = 256;

/// One block; the sum replaces the first value.
__global__ void sum_squares(double* values, std::size_t count) {
  __shared__ double sums[threads];
  sums[threadIdx.x] = 0;
  for (std::size_t i = threadIdx.x; i < count; i += threads) sums[threadIdx.x] += values[i] * values[i];
  for (unsigned half = threads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
  }
  if (threadIdx.x == 0) values[0] = sums[0];
}

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

}  // namespace

double norm(const std::vector<double>& values) {
  if (values.empty()) return 0;
  const std::size_t size = values.size() * sizeof(double);
  double* memory = nullptr;
  check(cudaMalloc(&memory, size));
  const std::unique_ptr<double, cudaError_t (*)(void*)> owner(memory, cudaFree);

  check(cudaMemcpy(memory, values.data(), size, cudaMemcpyHostToDevice));
  sum_squares<<<1, threads>>>(memory, values.size());
  check(cudaGetLastError());
  double sum = 0;
  check(cudaMemcpy(&sum, memory, sizeof(sum), cudaMemcpyDeviceToHost));
  return std::sqrt(sum);
}

int cuda_version() {
  return CUDART_VERSION;
}
