#include "bytes.hpp"

namespace pkgbuild::binary {

Bytes Bytes::slice(std::uint64_t offset, std::uint64_t size, std::string_view what) const {
  if (offset > view_.size() || size > view_.size() - offset) fail(fmt::format("{} runs past the end", what));
  return {view_.substr(offset, size), origin_, little_endian_};
}

Bytes Bytes::from(std::uint64_t offset, std::string_view what) const {
  return slice(offset, size() - offset, what);
}

std::uint64_t Bytes::number(std::uint64_t offset, unsigned width) const {
  const char* field = slice(offset, width, "a header").view_.data();
  std::uint64_t value = 0;
  for (unsigned i = 0; i < width; ++i) {
    value = value << 8U | static_cast<unsigned char>(field[little_endian_ ? width - 1 - i : i]);
  }
  return value;
}

std::string_view Bytes::text(std::uint64_t offset) const {
  const std::size_t end = view_.find('\0', offset);
  if (end == std::string_view::npos) fail("a name runs past the end of its table");
  return view_.substr(offset, end - offset);
}

void Bytes::fail(std::string_view cause) const {
  throw InputError({.file = std::string(origin_)}, fmt::format("truncated or corrupt: {}", cause));
}

}  // namespace pkgbuild::binary
