#include "window.h"

struct Spread {
  template <int N>
  static __device__ float of(float (&window)[N]) {
    float low = window[0];
    float high = window[0];
#pragma unroll
    for (const float value : window) {
      low = fminf(low, value);
      high = fmaxf(high, value);
    }
    return high - low;
  }
};

int filters::spread(float* values, int count, int radius) {
  return apply<Spread, 36>(values, count, radius);
}
