#include "window.h"

struct Median {
  template <int N>
  static __device__ float of(float (&window)[N]) {
#pragma unroll
    for (int pass = 0; pass < N; ++pass) {
#pragma unroll
      for (int i = pass % 2; i + 1 < N; i += 2) {
        const float low = fminf(window[i], window[i + 1]);
        window[i + 1] = fmaxf(window[i], window[i + 1]);
        window[i] = low;
      }
    }
    return window[N / 2];
  }
};

int filters::median(float* values, int count, int radius) {
  return apply<Median, 21>(values, count, radius);
}
