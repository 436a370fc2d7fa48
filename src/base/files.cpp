#include "pkgbuild/base/files.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "encoding.hpp"
#include "pkgbuild/base/interrupt.hpp"

namespace pkgbuild {

File File::open(const fs::path& path, int flags, unsigned mode) {
  const int descriptor = ::open(path.c_str(), flags | O_CLOEXEC, mode);
  if (descriptor < 0) throw_errno("open", path);
  return {descriptor, path};
}

File File::open_to_read(const fs::path& path) {
  return open(path, O_RDONLY);
}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(name_, other.name_);
  return *this;
}

std::uint64_t File::size() const {
  struct stat status{};
  if (fstat(descriptor_, &status) != 0) throw_errno("examine", name_);
  return status.st_size;
}

std::size_t File::read(char* buffer, std::size_t size) const {
  const ssize_t count = TEMP_FAILURE_RETRY(::read(descriptor_, buffer, size));
  if (count < 0) throw_errno("read", name_);
  return count;
}

std::string File::read_at(std::uint64_t offset, std::size_t size) const {
  std::string bytes(size, '\0');
  std::size_t done = 0;
  while (done < size) {
    const auto at = static_cast<off_t>(offset + done);
    const ssize_t count = TEMP_FAILURE_RETRY(pread(descriptor_, bytes.data() + done, size - done, at));
    if (count < 0) throw_errno("read", name_);
    if (count == 0) break;
    done += count;
  }
  bytes.resize(done);
  return bytes;
}

void File::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(::write(descriptor_, bytes.data(), bytes.size()));
    if (count < 0) throw_errno("write", name_);
    bytes.remove_prefix(count);
  }
}

void File::write_at(std::uint64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const auto at = static_cast<off_t>(offset);
    const ssize_t count = TEMP_FAILURE_RETRY(pwrite(descriptor_, bytes.data(), bytes.size(), at));
    if (count < 0) throw_errno("write", name_);
    bytes.remove_prefix(count);
    offset += count;
  }
}

void File::close() {
  if (descriptor_ >= 0) ::close(std::exchange(descriptor_, -1));
}

MappedFile::MappedFile(const fs::path& path) {
  const File file = File::open_to_read(path);
  const std::uint64_t size = file.size();
  if (size == 0) return;
  const void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.descriptor(), 0);
  if (start == MAP_FAILED) throw_errno("map", path);
  bytes_ = {static_cast<const char*>(start), size};
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

std::string read_file(const fs::path& path) {
  std::string contents;
  stream_file(path, [&](std::string_view piece) { contents += piece; });
  return contents;
}

void stream_file(const fs::path& path, const Sink& sink) {
  constexpr std::size_t size = std::size_t{256} * 1024;
  const File file = File::open_to_read(path);
  const auto buffer = std::make_unique_for_overwrite<char[]>(size);
  while (const std::size_t count = file.read(buffer.get(), size)) {
    sink({buffer.get(), count});
    if (count == size) check_interrupt();
  }
}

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
  return decode_text(bytes, where);
}

void write_file(const fs::path& path, std::string_view contents, unsigned mode) {
  AtomicFile target(path, mode);
  target.file().write(contents);
  target.commit();
}

}  // namespace pkgbuild
