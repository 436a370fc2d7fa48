#pragma once

#include <map>
#include <string_view>

namespace pkgbuild::fuzz {

/// Hands bytes to one parser, and uses the result. An InputError is a refusal; any other exception is a fault.
using Target = void (*)(std::string_view bytes);

/// By the name of their folder in `seeds`.
const std::map<std::string_view, Target>& targets();

}  // namespace pkgbuild::fuzz
