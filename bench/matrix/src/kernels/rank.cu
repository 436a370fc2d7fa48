#include "window.h"

struct Rank {
  template <int N>
  static __device__ float of(float (&window)[N]) {
    int below = 0;
#pragma unroll
    for (const float value : window) below += value < window[N / 2];
    return below;
  }
};

int filters::rank(float* values, int count, int radius) {
  return apply<Rank, 36>(values, count, radius);
}
