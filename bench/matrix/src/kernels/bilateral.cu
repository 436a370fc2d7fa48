#include "window.h"

struct Bilateral {
  template <int N>
  static __device__ float of(float (&window)[N]) {
    float sum = 0;
    float weights = 0;
#pragma unroll
    for (const float value : window) {
      const float weight = expf(-(value - window[N / 2]) * (value - window[N / 2]));
      sum += weight * value;
      weights += weight;
    }
    return sum / weights;
  }
};

int filters::bilateral(float* values, int count, int radius) {
  return apply<Bilateral, 26>(values, count, radius);
}
