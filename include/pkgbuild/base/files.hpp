#pragma once

#include <functional>
#include <utility>

#include "pkgbuild/base/error.hpp"
#include "pkgbuild/base/text.hpp"

namespace pkgbuild {

/// Receives a stream piece by piece.
using Sink = std::function<void(std::string_view)>;

/// An open file descriptor.
class File {
 public:
  File() = default;
  File(int descriptor, fs::path name) : descriptor_(descriptor), name_(std::move(name)) {}
  /// open(2), with O_CLOEXEC added.
  static File open(const fs::path& path, int flags, unsigned mode = 0666);
  static File open_to_read(const fs::path& path);

  File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}
  File& operator=(File&& other) noexcept;
  ~File() { close(); }

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] std::uint64_t size() const;
  /// Returns 0 at the end.
  std::size_t read(char* buffer, std::size_t size) const;
  /// Shorter than `size` only at the end of the file.
  [[nodiscard]] std::string read_at(std::uint64_t offset, std::size_t size) const;
  void write(std::string_view bytes) const;
  void write_at(std::uint64_t offset, std::string_view bytes) const;
  void close();

 private:
  int descriptor_ = -1;
  fs::path name_;
};

/// A whole file as read-only memory that is paged in on demand.
class MappedFile {
 public:
  explicit MappedFile(const fs::path& path);
  MappedFile(MappedFile&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}
  MappedFile& operator=(MappedFile&&) = delete;
  ~MappedFile();

  [[nodiscard]] std::string_view bytes() const { return bytes_; }

 private:
  std::string_view bytes_;
};

/// A file that appears under its name, whole, on `commit`, and otherwise leaves nothing behind.
class AtomicFile {
 public:
  /// Creates missing parent folders.
  explicit AtomicFile(fs::path path, unsigned mode = 0666);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  /// Open for reading and writing.
  [[nodiscard]] const File& file() const { return file_; }
  /// With `durable`, the contents are on disk before the name is.
  void commit(bool durable = false);

 private:
  fs::path path_;
  fs::path temporary_;
  File file_;
};

std::string read_file(const fs::path& path);
void stream_file(const fs::path& path, const Sink& sink);
/// Atomic, so it never writes through a hard link. Creates missing parent folders.
void write_file(const fs::path& path, std::string_view contents, unsigned mode = 0666);

inline constexpr std::uint64_t max_text_file_size = std::uint64_t{16} << 20U;

/// A file that a person wrote, as UTF-8 with LF line ends, whether it has a BOM, UTF-16 or CRLF.
/// Throws InputError if it is missing, unreadable or larger than `limit`.
std::string read_text(const fs::path& path, std::uint64_t limit = max_text_file_size);

}  // namespace pkgbuild
