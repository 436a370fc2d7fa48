#include "shrink.hpp"

namespace {

__global__ void shrink_all(const float* input, float* output, std::int64_t count, float threshold) {
  const std::int64_t index = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (index < count) output[index] = shrink(input[index], threshold);
}

}  // namespace

void launch_shrink(const float* input, float* output, std::int64_t count, float threshold, cudaStream_t stream) {
  constexpr int threads = 256;
  if (count > 0) shrink_all<<<(count + threads - 1) / threads, threads, 0, stream>>>(input, output, count, threshold);
}
