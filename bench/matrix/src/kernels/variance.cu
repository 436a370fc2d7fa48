#include "window.h"

struct Variance {
  template <int N>
  static __device__ float of(float (&window)[N]) {
    float sum = 0;
    float squares = 0;
#pragma unroll
    for (const float value : window) {
      sum += value;
      squares += value * value;
    }
    return (squares - sum * sum / N) / N;
  }
};

int filters::variance(float* values, int count, int radius) {
  return apply<Variance, 36>(values, count, radius);
}
