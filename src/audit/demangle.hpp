#pragma once

#include <string>
#include <string_view>

namespace pkgbuild::audit {

/// "_Z5saxpyifPf" as "saxpy(int, float, float*)". Other names stay as they are.
std::string demangle(std::string_view symbol);

}  // namespace pkgbuild::audit
