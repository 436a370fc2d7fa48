#include <cstdio>
#include <cstdlib>
#include <tuple>

#include "program.hpp"

int main(int argc, char** argv) {
  const int status = pkgbuild::cli::run_program({argv + 1, argv + argc});
  // The libraries would only free their memory, which a short command would notice.
  std::ignore = std::fflush(nullptr);
  std::_Exit(status);
}
