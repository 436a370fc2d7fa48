#pragma once

#include <exception>
#include <memory>

#include "pkgbuild/archive/read.hpp"
#include "pkgbuild/base/clock.hpp"

struct archive;

namespace pkgbuild::archive {

struct Member {
  enum class Kind { file, folder, symlink, hard_link, special };

  /// Without a leading "./" or a trailing "/".
  std::string path;
  Kind kind = Kind::file;
  std::string link_target;
  unsigned mode = 0;
  UnixTime modified = 0;
  /// As the header claims; 0 if it does not say.
  std::uint64_t size = 0;
};

/// One layer of an archive, read from front to back.
class Reader {
 public:
  enum class Layer {
    /// Members of a tar, zip or 7z.
    members,
    /// A single member: the decompressed bytes.
    compression,
  };

  Reader(const fs::path& file, Layer layer);
  /// Reads the current member of `outer`.
  Reader(Reader& outer, Layer layer);
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader() = default;

  std::optional<Member> next();
  /// The next piece of the current member, valid until the next call. Empty at the member's end.
  std::string_view read();
  /// Reads to the member's end, which is where checksums are compared.
  void drain();

 private:
  void prepare(Layer layer);
  [[noreturn]] void fail() const;

  fs::path file_;
  Reader* outer_ = nullptr;
  /// Exceptions cannot pass through libarchive, so one from the outer layer waits here.
  std::exception_ptr outer_error_;
  std::string buffer_;
  std::unique_ptr<::archive, int (*)(::archive*)> handle_;
};

/// Returns false to end the walk.
using Visitor = std::function<bool(const Member&, Reader&)>;

/// Visits the members of an archive; for a .conda, those of the inner archives whose names start with `half`. A walk
/// that runs to its end has also checked the end of each compressed stream.
void walk(const fs::path& file, const Visitor& visit, std::string_view half = {});

/// Counts what an archive expands to, and throws InputError once that passes the limits.
class Budget {
 public:
  Budget(const fs::path& file, const Limits& limits);

  void count_member(const Member& member);
  void count_bytes(std::uint64_t count);

 private:
  void require_room(std::uint64_t count) const;

  fs::path file_;
  std::uint64_t max_bytes_;
  std::uint64_t max_members_;
  std::uint64_t bytes_ = 0;
  std::uint64_t members_ = 0;
};

}  // namespace pkgbuild::archive
