// libFuzzer's entry point. FUZZ_TARGET names the target.
#include <cstdint>
#include <cstdlib>

#include "pkgbuild/base/error.hpp"
#include "targets.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const char* const name = std::getenv("FUZZ_TARGET");
  static const pkgbuild::fuzz::Target target = pkgbuild::fuzz::targets().at(name != nullptr ? name : "");
  try {
    target({reinterpret_cast<const char*>(data), size});
  } catch (const pkgbuild::InputError&) {
    return 0;
  }
  return 0;
}
