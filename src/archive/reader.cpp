#include "reader.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <clocale>

#include "pkgbuild/base/interrupt.hpp"

namespace pkgbuild::archive {
namespace {

constexpr std::size_t block_size = std::size_t{256} << 10U;

/// libarchive converts names to the thread's locale, and in the C locale it loses those that are not ASCII.
class Utf8Locale {
 public:
  Utf8Locale() : previous_(uselocale(utf8())) {}
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() { uselocale(previous_); }

 private:
  static locale_t utf8() {
    static const locale_t locale = [] {
      const locale_t usual = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
      return usual != nullptr ? usual : newlocale(LC_CTYPE_MASK, "en_US.UTF-8", nullptr);
    }();
    return locale;
  }

  locale_t previous_;
};

std::string tidy_path(std::string_view path) {
  while (path.starts_with("./")) path.remove_prefix(2);
  while (path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
  return std::string(path);
}

Member to_member(archive_entry* entry) {
  Member member{.path = tidy_path(archive_entry_pathname(entry)),
                .mode = archive_entry_perm(entry),
                .modified = archive_entry_mtime(entry),
                .size = static_cast<std::uint64_t>(archive_entry_size(entry))};
  if (const char* original = archive_entry_hardlink(entry)) {
    member.kind = Member::Kind::hard_link;
    member.link_target = tidy_path(original);
  } else if (const char* target = archive_entry_symlink(entry)) {
    member.kind = Member::Kind::symlink;
    member.link_target = target;
  } else if (archive_entry_filetype(entry) == AE_IFDIR) {
    member.kind = Member::Kind::folder;
  } else if (archive_entry_filetype(entry) != AE_IFREG) {
    member.kind = Member::Kind::special;
  }
  return member;
}

bool visit_members(Reader& reader, const Visitor& visit) {
  while (const auto member = reader.next()) {
    if (!visit(*member, reader)) return false;
  }
  return true;
}

/// A tar reader stops at the tar's own end mark, before the compressed stream's checksum. So it gets a layer of its
/// own, and the one below is read on.
bool visit_compressed_tar(Reader& compressed, const Visitor& visit) {
  compressed.next();
  Reader tar(compressed, Reader::Layer::members);
  if (!visit_members(tar, visit)) return false;
  compressed.drain();
  return true;
}

void walk_conda(const fs::path& file, const Visitor& visit, std::string_view half) {
  Reader zip(file, Reader::Layer::members);
  int halves = 0;
  while (const auto member = zip.next()) {
    if (!member->path.ends_with(".tar.zst")) {
      zip.drain();
      continue;
    }
    ++halves;
    if (!member->path.starts_with(half)) continue;
    Reader compressed(zip, Reader::Layer::compression);
    if (!visit_compressed_tar(compressed, visit)) return;
    zip.drain();
  }
  if (halves < 2) {
    throw InputError(fmt::format("{} is no .conda package: it lacks its info- or pkg- archive", file.string()));
  }
}

/// These keep their table of members at the end, which a layered reader cannot seek to.
bool needs_seeking(const fs::path& file) {
  const std::string start = File::open_to_read(file).read_at(0, 4);
  return start == "PK\3\4" || start == "PK\5\6" || start == "7z\xBC\xAF" || start == "Rar!";
}

}  // namespace

Reader::Reader(const fs::path& file, Layer layer) : file_(file), handle_(archive_read_new(), archive_read_free) {
  prepare(layer);
  if (archive_read_open_filename(handle_.get(), file.c_str(), block_size) != ARCHIVE_OK) fail();
}

Reader::Reader(Reader& outer, Layer layer)
    : file_(outer.file_), outer_(&outer), handle_(archive_read_new(), archive_read_free) {
  prepare(layer);
  const auto pull = [](::archive*, void* reader, const void** bytes) -> la_ssize_t {
    auto& self = *static_cast<Reader*>(reader);
    try {
      const std::string_view piece = self.outer_->read();
      *bytes = piece.data();
      return static_cast<la_ssize_t>(piece.size());
    } catch (...) {
      self.outer_error_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  };
  if (archive_read_open(handle_.get(), this, nullptr, pull, nullptr) != ARCHIVE_OK) fail();
}

void Reader::prepare(Layer layer) {
  buffer_.resize(block_size);
  if (layer == Layer::compression) {
    archive_read_support_filter_all(handle_.get());
    archive_read_support_format_raw(handle_.get());
    return;
  }
  archive_read_support_format_tar(handle_.get());
  archive_read_support_format_zip_seekable(handle_.get());
  archive_read_support_format_7zip(handle_.get());
  archive_read_support_format_rar(handle_.get());
  archive_read_support_format_rar5(handle_.get());
}

void Reader::fail() const {
  if (outer_error_) std::rethrow_exception(outer_error_);
  const char* cause = archive_error_string(handle_.get());
  throw InputError(fmt::format("cannot read the archive {}: {}", file_.string(),
                               cause != nullptr ? lower(trim(cause)) : "it is damaged"));
}

std::optional<Member> Reader::next() {
  check_interrupt();
  const Utf8Locale locale;
  archive_entry* entry = nullptr;
  const int status = archive_read_next_header(handle_.get(), &entry);
  if (status == ARCHIVE_EOF) return std::nullopt;
  const bool readable = status == ARCHIVE_OK || status == ARCHIVE_WARN;
  if (!readable || archive_entry_pathname(entry) == nullptr) fail();
  return to_member(entry);
}

std::string_view Reader::read() {
  check_interrupt();
  const la_ssize_t count = archive_read_data(handle_.get(), buffer_.data(), buffer_.size());
  if (count < 0) fail();
  return {buffer_.data(), static_cast<std::size_t>(count)};
}

void Reader::drain() {
  while (!read().empty()) {
  }
}

void walk(const fs::path& file, const Visitor& visit, std::string_view half) {
  if (!fs::is_regular_file(file)) throw InputError(fmt::format("there is no file {}", file.string()));
  if (package_format(file) == Format::conda) {
    walk_conda(file, visit, half);
  } else if (needs_seeking(file)) {
    Reader reader(file, Reader::Layer::members);
    visit_members(reader, visit);
  } else {
    Reader compressed(file, Reader::Layer::compression);
    visit_compressed_tar(compressed, visit);
  }
}

Budget::Budget(const fs::path& file, const Limits& limits)
    : file_(file), max_bytes_(limits.size), max_members_(limits.members) {
  if (fs::is_regular_file(file)) max_bytes_ = std::max(max_bytes_, limits.ratio * fs::file_size(file));
}

void Budget::count_member(const Member& member) {
  if (++members_ > max_members_) {
    throw InputError(fmt::format("{} has more than the limit of {} members", file_.string(), max_members_));
  }
  require_room(member.size);
}

void Budget::count_bytes(std::uint64_t count) {
  require_room(count);
  bytes_ += count;
}

void Budget::require_room(std::uint64_t count) const {
  if (count > max_bytes_ - bytes_) {
    throw InputError(fmt::format("{} expands to more than the limit of {}", file_.string(), human_size(max_bytes_)));
  }
}

}  // namespace pkgbuild::archive
