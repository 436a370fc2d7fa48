#pragma once

#include "pkgbuild/cli/command.hpp"
#include "pkgbuild/variant/toolchain.hpp"

namespace pkgbuild::cli {

/// `--cuda` or `--rocm`, for a command that deals with one toolkit at most.
class ToolkitFlags {
 public:
  /// `help` is that of `--cuda`.
  void declare(Arguments& arguments, const std::string& help);
  /// Nothing if neither was given.
  [[nodiscard]] std::optional<variant::Target> target(const Context& context) const;

 private:
  std::string cuda_;
  std::string rocm_;
};

}  // namespace pkgbuild::cli
