#include "encoding.hpp"

#include <iconv.h>
#include <magic.h>
#include <sys/mman.h>

#include <array>
#include <cerrno>

#include "pkgbuild/base/files.hpp"

namespace pkgbuild {
namespace {

/// libmagic's only rules, in place of its database of file types. It knows UTF-16 by the byte order mark; without one,
/// YAML tells it by the first character.
constexpr std::string_view unmarked_utf16 = R"(0 leshort&0xff00 0
>0 byte !0 UTF-16
!:mime text/utf-16le
0 beshort&0xff00 0
>1 byte !0 UTF-16
!:mime text/utf-16be
)";

std::unique_ptr<magic_set, decltype(&magic_close)> open_magic() {
  constexpr int unused_checks = MAGIC_NO_CHECK_BUILTIN & ~MAGIC_NO_CHECK_ENCODING;
  std::unique_ptr<magic_set, decltype(&magic_close)> magic(magic_open(MAGIC_MIME | unused_checks), magic_close);
  const File rules(memfd_create("magic", MFD_CLOEXEC), "libmagic's rules");
  rules.write(unmarked_utf16);
  if (magic_load(magic.get(), fmt::format("/proc/self/fd/{}", rules.descriptor()).c_str()) != 0)
    throw Failure(fmt::format("cannot start libmagic: {}", std::generic_category().message(errno)));
  return magic;
}

/// libmagic checks which encoding the bytes are valid in. ICU and uchardet go by the statistics of prose, and so
/// misread a short recipe with one accent.
std::string encoding_of(std::string_view bytes) {
  // iconv's names for libmagic's. To libmagic an ellipsis is ASCII, and an empty file or a control character is binary.
  static const StringMap iconv_names = {
      {"us-ascii", "CP1252"}, {"iso-8859-1", "CP1252"}, {"unknown-8bit", "CP1252"}, {"binary", "UTF-8"}};
  thread_local const auto magic = open_magic();
  const std::size_t size = bytes.size();
  magic_setparam(magic.get(), MAGIC_PARAM_ENCODING_MAX, &size);
  const char* answer = magic_buffer(magic.get(), bytes.data(), size);
  if (answer == nullptr) throw Failure(fmt::format("libmagic cannot tell an encoding: {}", magic_error(magic.get())));
  // Such as "text/utf-16le; charset=binary" or "application/octet-stream; charset=utf-8".
  const Strings parts = words(answer, "/; =");
  const std::string& name = parts.front() == "text" ? parts.at(1) : parts.back();
  return value_or(iconv_names, name, name);
}

/// False if the bytes are not valid in `encoding`.
bool to_utf8(std::string_view bytes, const std::string& encoding, const Sink& sink) {
  iconv_t opened = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(opened) == -1) return false;
  const std::unique_ptr<void, decltype(&iconv_close)> converter(opened, iconv_close);
  char* from = const_cast<char*>(bytes.data());
  for (std::size_t left = bytes.size(); left != 0;) {
    std::array<char, 65536> buffer;
    char* to = buffer.data();
    std::size_t room = buffer.size();
    if (iconv(converter.get(), &from, &left, &to, &room) == SIZE_MAX && errno != E2BIG) return false;
    sink({buffer.data(), to});
  }
  return true;
}

}  // namespace

std::string decode_text(std::string_view bytes, const Location& where) {
  std::string decoded;
  if (!to_utf8(bytes, encoding_of(bytes), [&](std::string_view piece) { decoded += piece; }) ||
      decoded.contains('\0')) {
    throw InputError(where, "is not text in UTF-8, UTF-16 or Windows-1252", "save it as UTF-8");
  }
  std::string_view text = decoded;
  while (text.starts_with("\uFEFF")) text.remove_prefix(3);
  const std::string unix_text = replace_all(replace_all(text, "\r\r\n", "\n"), "\r\n", "\n");
  return unix_text.contains('\n') ? unix_text : replace_all(unix_text, "\r", "\n");
}

std::string text_or_bytes(std::string_view bytes) {
  try {
    return decode_text(bytes, {});
  } catch (const InputError&) {
    return std::string(bytes);
  }
}

bool is_utf8(std::string_view bytes) {
  return to_utf8(bytes, "UTF-8", [](std::string_view /*piece*/) {});
}

}  // namespace pkgbuild
