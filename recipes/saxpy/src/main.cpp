// Runs saxpy on a million numbers and checks every result. With --about, it only names the backend.
#include <cstdio>
#include <cstring>
#include <vector>

#include "saxpy.h"

int main(int argc, char** argv) {
  if (argc > 1 && std::strcmp(argv[1], "--about") == 0) {
    std::printf("saxpy for %s\n", saxpy_backend());
    return 0;
  }
  const size_t count = 1000000;
  std::vector<float> x(count);
  std::vector<float> y(count, 1);
  for (size_t i = 0; i < count; ++i) x[i] = static_cast<float>(i);

  if (const char* fault = saxpy(count, 2, x.data(), y.data())) {
    std::fprintf(stderr, "saxpy: %s\n", fault);
    return 1;
  }
  for (size_t i = 0; i < count; ++i) {
    if (y[i] == static_cast<float>((2 * i) + 1)) continue;
    std::fprintf(stderr, "saxpy: y[%zu] is %g, not %zu\n", i, y[i], (2 * i) + 1);
    return 1;
  }
  std::printf("saxpy for %s: all %zu results are right\n", saxpy_backend(), count);
  return 0;
}
