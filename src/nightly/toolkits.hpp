#pragma once

#include "pkgbuild/variant/toolchain.hpp"
#include "pkgbuild/yaml/node.hpp"

namespace pkgbuild::nightly {

/// Whether a key of a matrix gives values of the "toolkit" axis.
bool is_toolkit_key(std::string_view key);

/// Turns a plan's toolkits into targets, reading each toolchain file once.
class Toolkits {
 public:
  explicit Toolkits(std::vector<fs::path> user_folders) : user_folders_(std::move(user_folders)) {}

  /// The axis values of `cuda: ...`, `rocm: ...` or `cpu: true`. Throws InputError at an unknown version.
  Strings read(const yaml::Entry& entry);
  /// `toolkit` is a value from `read`. Throws InputError at `where` for an architecture that it lacks.
  const variant::Target& target(const std::string& toolkit, const std::string& architectures, const Location& where);

 private:
  variant::Target select(variant::Backend backend, const std::string& version, const std::string& architectures,
                         const Location& where) const;
  std::string add(variant::Backend backend, const std::string& version, const Location& where);

  std::vector<fs::path> user_folders_;
  /// By toolkit and architectures.
  std::map<std::pair<std::string, std::string>, variant::Target> targets_;
};

}  // namespace pkgbuild::nightly
