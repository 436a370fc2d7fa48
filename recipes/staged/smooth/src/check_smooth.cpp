// Checks the generated stencil through the library's host path, since a build machine may have no GPU.
#include <array>
#include <cstdio>

#include "smooth.h"

int main() {
  const std::array<float, 5> spike = {0, 0, 4, 0, 0};
  const std::array<float, 5> expected = {0, 1, 2, 1, 0};
  std::array<float, 5> result = {};
  smooth_on_host(spike.data(), result.data(), static_cast<int>(spike.size()));
  std::puts(result == expected ? "the stencil is right" : "the stencil is wrong");
  return result == expected ? 0 : 1;
}
