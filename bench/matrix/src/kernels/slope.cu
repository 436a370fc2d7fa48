#include "window.h"

struct Slope {
  template <int N>
  static __device__ float of(float (&window)[N]) {
    float sum = 0;
#pragma unroll
    for (int i = 0; i < N; ++i) sum += (i - N / 2) * window[i];
    return 12 * sum / (N * (N * N - 1));
  }
};

int filters::slope(float* values, int count, int radius) {
  return apply<Slope, 36>(values, count, radius);
}
