#pragma once

#include "pkgbuild/base/text.hpp"

namespace pkgbuild {

/// One word for a POSIX shell, whatever it holds.
std::string shell_quote(std::string_view word);
std::string shell_join(const Strings& arguments);
std::string html_escape(std::string_view text);
/// Percent-encodes all but letters, digits, `-._~` and the characters in `keep`.
std::string url_encode(std::string_view text, std::string_view keep = {});
std::string url_decode(std::string_view text);
std::string to_hex(std::string_view bytes);
std::string from_hex(std::string_view hex);
std::string to_base64(std::string_view bytes);

/// Removes `user:password@` and `/t/TOKEN` from every URL in `text`.
std::string redact(std::string_view text);

}  // namespace pkgbuild
