#pragma once

#include "pkgbuild/base/error.hpp"
#include "pkgbuild/base/text.hpp"

namespace pkgbuild::binary {

/// A window on a file, which refuses to read past its own end. Offsets count from the window's start.
class Bytes {
 public:
  Bytes(std::string_view view, std::string_view origin, bool little_endian = true)
      : view_(view), origin_(origin), little_endian_(little_endian) {}

  [[nodiscard]] std::string_view view() const { return view_; }
  [[nodiscard]] std::string_view origin() const { return origin_; }
  [[nodiscard]] std::uint64_t size() const { return view_.size(); }

  /// `what` names the part for the error.
  [[nodiscard]] Bytes slice(std::uint64_t offset, std::uint64_t size, std::string_view what) const;
  [[nodiscard]] Bytes from(std::uint64_t offset, std::string_view what) const;

  /// An unsigned number of `width` bytes.
  [[nodiscard]] std::uint64_t number(std::uint64_t offset, unsigned width) const;
  [[nodiscard]] std::uint16_t u16(std::uint64_t offset) const { return static_cast<std::uint16_t>(number(offset, 2)); }
  [[nodiscard]] std::uint32_t u32(std::uint64_t offset) const { return static_cast<std::uint32_t>(number(offset, 4)); }
  [[nodiscard]] std::uint64_t u64(std::uint64_t offset) const { return number(offset, 8); }
  /// Up to the next NUL.
  [[nodiscard]] std::string_view text(std::uint64_t offset) const;

  /// Throws the InputError for a truncated or corrupt file.
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  std::string_view view_;
  std::string_view origin_;
  bool little_endian_;
};

}  // namespace pkgbuild::binary
