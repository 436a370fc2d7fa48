#pragma once

#include "pkgbuild/net/http.hpp"

namespace pkgbuild::channel {

/// For a name that was free a moment ago. The next look shows whether it holds our bytes.
net::PassingFault name_taken(std::string_view path);

/// Throws a Failure that says what the server answered and what to do. `credentials` says where ours come from.
[[noreturn]] void throw_refusal(const net::Response& response, std::string_view credentials);

}  // namespace pkgbuild::channel
