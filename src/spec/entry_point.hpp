#pragma once

#include "pkgbuild/base/text.hpp"

namespace pkgbuild::spec {

struct EntryPoint {
  std::string command;
  std::string module;
  std::string function;

  /// The Python program that calls the function, without a `#!` line.
  [[nodiscard]] std::string script() const;
};

/// Reads "command = module:function". Throws InputError for anything else.
EntryPoint parse_entry_point(std::string_view text);

}  // namespace pkgbuild::spec
