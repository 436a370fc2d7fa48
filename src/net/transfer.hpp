#pragma once

#include "pkgbuild/net/http.hpp"

namespace pkgbuild::net {

/// A libcurl handle, which holds its open connections.
std::shared_ptr<void> new_handle();

/// One request and its response, whatever the status. Throws if no whole response came.
Response transfer(void* handle, const Request& request, const Settings& settings);

/// The value of a Retry-After header, in seconds or as a date.
std::optional<std::chrono::seconds> parse_retry_after(const std::string& value);

}  // namespace pkgbuild::net
