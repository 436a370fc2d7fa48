#include "program.hpp"

int main(int argc, char** argv) {
  return pkgbuild::cli::run_program({argv + 1, argv + argc});
}
