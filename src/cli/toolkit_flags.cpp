#include "toolkit_flags.hpp"

#include "pkgbuild/cli/build_flags.hpp"

namespace pkgbuild::cli {

void ToolkitFlags::declare(Arguments& arguments, const std::string& help) {
  arguments.option("--cuda", cuda_, "VERSION", help);
  arguments.option("--rocm", rocm_, "VERSION", "The same, for ROCm");
}

std::optional<variant::Target> ToolkitFlags::target(const Context& context) const {
  if (!cuda_.empty() && !rocm_.empty()) throw InputError("this command takes one toolkit: give --cuda or --rocm");
  if (cuda_.empty() && rocm_.empty()) return std::nullopt;
  const variant::Backend backend = cuda_.empty() ? variant::Backend::rocm : variant::Backend::cuda;
  return variant::select_target(backend, cuda_ + rocm_, "", config_folders(context));
}

}  // namespace pkgbuild::cli
