#pragma once

#include "bytes.hpp"

namespace pkgbuild::binary {

struct Member {
  std::string_view name;
  std::string_view bytes;
};

bool is_static_library(std::string_view bytes);
/// The files of an `ar` archive in GNU's format, without its symbol index and table of names.
std::vector<Member> read_members(const Bytes& archive);

}  // namespace pkgbuild::binary
