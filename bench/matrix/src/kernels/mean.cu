#include "window.h"

struct Mean {
  template <int N>
  static __device__ float of(float (&window)[N]) {
    float sum = 0;
#pragma unroll
    for (const float value : window) sum += value;
    return sum / N;
  }
};

int filters::mean(float* values, int count, int radius) {
  return apply<Mean, 36>(values, count, radius);
}
