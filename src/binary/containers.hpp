#pragma once

#include "bytes.hpp"
#include "pkgbuild/binary/device_code.hpp"

/// The two vendors' containers. Each reader takes bytes that start with one, and `Container::bytes` tells its length.
namespace pkgbuild::binary {

bool is_fatbin(std::string_view bytes);
Container read_fatbin(const Bytes& start);

inline constexpr std::string_view bundle_magic = "__CLANG_OFFLOAD_BUNDLE__";

bool is_hip_bundle(std::string_view bytes);
Container read_hip_bundle(const Bytes& start);
/// "gfx90a:xnack+" for "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack+". Empty for the host's entry.
std::string amd_target(std::string_view entry_id);

}  // namespace pkgbuild::binary
