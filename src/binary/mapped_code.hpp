#pragma once

#include "base/pages.hpp"
#include "pkgbuild/base/files.hpp"
#include "pkgbuild/base/interrupt.hpp"
#include "pkgbuild/binary/device_code.hpp"

namespace pkgbuild::binary {

/// Keeps little of a mapped file in memory while it is gone through.
class PageWindow {
 public:
  static constexpr std::size_t size = std::size_t{16} << 20U;

  explicit PageWindow(const MappedFile& file) : file_(file) {}

  void passed(std::size_t bytes) {
    resident_ += bytes;
    if (resident_ < size) return;
    check_interrupt();
    release_pages(file_);
    resident_ = 0;
  }

 private:
  const MappedFile& file_;
  std::size_t resident_ = 0;
};

/// `read_device_code` of a whole file. The kernel maps many pages around each header that is read, so this hands
/// them back as it goes, and the largest library takes a few megabytes of memory.
std::vector<Container> read_mapped_code(const MappedFile& file, std::string_view origin);

}  // namespace pkgbuild::binary
