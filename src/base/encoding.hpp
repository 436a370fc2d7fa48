#pragma once

#include "pkgbuild/base/error.hpp"

namespace pkgbuild {

/// What `read_text` makes of a file's bytes. Throws InputError at `where` if they are no text.
std::string decode_text(std::string_view bytes, const Location& where);
/// For a file that need not be text, or may be in an encoding of which only the ASCII matters: it then stays as it is.
std::string text_or_bytes(std::string_view bytes);

bool is_utf8(std::string_view bytes);

}  // namespace pkgbuild
