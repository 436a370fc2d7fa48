#pragma once

#include "pkgbuild/base/error.hpp"
#include "pkgbuild/base/text.hpp"

namespace pkgbuild::wheel {

/// What a manylinux tag lets a wheel take from the user's system.
struct Policy {
  /// Such as "manylinux_2_17" and "manylinux2014". Newer policies have no alias.
  std::string name;
  std::string alias;
  std::string architecture;
  Strings libraries;
  /// The newest version of each family, such as GLIBCXX_3.4.24, and those without a number, such as CXXABI_TM_1.
  Strings versions;

  [[nodiscard]] bool allows_version(std::string_view version) const;
  /// With the alias, if there is one: "manylinux2014_x86_64.manylinux_2_17_x86_64".
  [[nodiscard]] std::string platform_tag() const;
};

/// The policy that builds aim for unless they are asked for another.
inline constexpr std::string_view default_policy = "2_28";

/// Oldest first. Throws InputError for an architecture other than x86_64 and aarch64.
std::vector<Policy> policies(std::string_view architecture);

/// `name` is spelled 2_28, 2.28, manylinux_2_28, manylinux_2_28_x86_64 or manylinux2014. Throws InputError if unknown.
Policy find_policy(std::string_view name, std::string_view architecture);

/// That of this machine.
std::string_view native_architecture();

}  // namespace pkgbuild::wheel
