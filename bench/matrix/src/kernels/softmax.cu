#include "window.h"

struct Softmax {
  template <int N>
  static __device__ float of(float (&window)[N]) {
    float sum = 0;
#pragma unroll
    for (const float value : window) sum += expf(value - window[N / 2]);
    return 1 / sum;
  }
};

int filters::softmax(float* values, int count, int radius) {
  return apply<Softmax, 34>(values, count, radius);
}
