#pragma once

#include "pkgbuild/base/error.hpp"

namespace pkgbuild {

/// What `read_text` makes of a file's bytes. Throws InputError at `where` if they are no text.
std::string decode_text(std::string_view bytes, const Location& where);

bool is_utf8(std::string_view bytes);

}  // namespace pkgbuild
