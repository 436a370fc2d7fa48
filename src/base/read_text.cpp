#include <iconv.h>

#include <algorithm>

#include "pkgbuild/base/files.hpp"

namespace pkgbuild {
namespace {

/// Nothing if `bytes` is not valid in `encoding`.
std::optional<std::string> to_utf8(std::string bytes, const char* encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return std::nullopt;
  std::string text(bytes.size() * 3, '\0');
  char* from = bytes.data();
  char* to = text.data();
  std::size_t from_left = bytes.size();
  std::size_t to_left = text.size();
  iconv(converter, &from, &from_left, &to, &to_left);
  iconv_close(converter);
  if (from_left != 0) return std::nullopt;
  text.resize(text.size() - to_left);
  return text;
}

const char* utf16_encoding(std::string_view bytes) {
  if (bytes.size() < 2) return nullptr;
  if (bytes.starts_with("\xFF\xFE") || (bytes[0] != 0 && bytes[1] == 0)) return "UTF-16LE";
  if (bytes.starts_with("\xFE\xFF") || (bytes[0] == 0 && bytes[1] != 0)) return "UTF-16BE";
  return nullptr;
}

std::optional<std::string> decode(const std::string& bytes) {
  if (const char* encoding = utf16_encoding(bytes)) return to_utf8(bytes, encoding);
  if (std::ranges::all_of(bytes, [](unsigned char byte) { return byte < 0x80; })) return bytes;
  const auto text = to_utf8(bytes, "UTF-8");
  return text ? text : to_utf8(bytes, "CP1252");
}

}  // namespace

std::string read_text(const fs::path& path, std::uint64_t limit) {
  const Location where{.file = path.string()};
  if (!fs::exists(path)) throw InputError(where, "no such file");
  if (fs::is_directory(path)) throw InputError(where, "is a folder, not a file");
  std::string bytes;
  try {
    stream_file(path, [&](std::string_view piece) {
      bytes += piece;
      if (bytes.size() > limit) throw InputError(where, fmt::format("is past the limit of {}", human_size(limit)));
    });
  } catch (const Failure& error) {
    throw InputError(error.what());
  }
  const auto decoded = decode(bytes);
  if (!decoded || decoded->contains('\0')) throw InputError(where, "is not a text file", "save it as UTF-8");
  std::string_view text = *decoded;
  while (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  const std::string unix_text = replace_all(replace_all(text, "\r\r\n", "\n"), "\r\n", "\n");
  return unix_text.contains('\n') ? unix_text : replace_all(unix_text, "\r", "\n");
}

}  // namespace pkgbuild
