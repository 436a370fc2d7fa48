#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

#include "pkgbuild/archive/read.hpp"
#include "pkgbuild/base/folders.hpp"
#include "reader.hpp"

namespace pkgbuild::archive {
namespace {

/// Writes members below one folder, and nowhere else.
class Extractor {
 public:
  Extractor(const fs::path& file, const fs::path& folder, const Limits& limits) : file_(file), budget_(file, limits) {
    fs::create_directories(folder);
    root_ = fs::canonical(folder);
  }

  void add(const Member& member, Reader& reader) {
    budget_.count_member(member);
    if (member.kind == Member::Kind::special) return;
    if (member.kind == Member::Kind::folder) {
      make_folder(checked(member.path), member.path);
      return;
    }
    const fs::path target = place_of(member.path);
    if (member.kind == Member::Kind::hard_link) {
      link_to(place_of(member.link_target), target, member);
      return;
    }
    vacate(target, member);
    if (member.kind == Member::Kind::symlink) {
      if (symlink(member.link_target.c_str(), target.c_str()) != 0) throw_errno("create", target);
    } else {
      write_contents(target, member, reader);
    }
  }

 private:
  [[noreturn]] void refuse(std::string_view name, std::string_view reason) const {
    throw InputError(fmt::format("cannot unpack {}: its member {:?} {}", file_.string(), name, reason));
  }

  [[nodiscard]] fs::path checked(const std::string& name) const {
    fs::path path = fs::path(name).lexically_normal();
    if (path.is_absolute() || (!path.empty() && *path.begin() == "..")) refuse(name, "would land outside the folder");
    return path;
  }

  /// The real path of a folder below the root, which is made if it is missing.
  fs::path make_folder(const fs::path& relative, const std::string& name) {
    if (const auto known = real_folders_.find(relative.native()); known != real_folders_.end()) return known->second;
    fs::path real = root_;
    for (const fs::path& part : relative) {
      if (part.empty() || part == ".") continue;
      real /= part;
      if (mkdir(real.c_str(), 0777) == 0) continue;
      if (errno != EEXIST) throw_errno("create", real);
      std::error_code dangling;
      real = fs::canonical(real, dangling);
      if (dangling || !is_inside(real, root_)) refuse(name, "would land outside the folder, through a link");
      if (!fs::is_directory(real)) refuse(name, "lies below a file");
    }
    return real_folders_[relative.native()] = real;
  }

  fs::path place_of(const std::string& name) {
    const fs::path path = checked(name);
    if (!path.has_filename() || path == ".") refuse(name, "has no file name");
    return make_folder(path.parent_path(), name) / path.filename();
  }

  /// What is there is replaced and never written through. Real folders stay, so those remembered remain real.
  void vacate(const fs::path& target, const Member& member) const {
    if (unlink(target.c_str()) == 0 || errno == ENOENT) return;
    if (errno == EISDIR) refuse(member.path, "would replace a folder");
    throw_errno("replace", target);
  }

  void link_to(const fs::path& original, const fs::path& target, const Member& member) const {
    if (original == target) return;
    vacate(target, member);
    if (linkat(AT_FDCWD, original.c_str(), AT_FDCWD, target.c_str(), 0) == 0) return;
    if (errno == ENOENT) refuse(member.path, fmt::format("is a link to {:?}, which is missing", member.link_target));
    copy_entry(original, target);
  }

  void write_contents(const fs::path& target, const Member& member, Reader& reader) {
    const File out = File::open(target, O_WRONLY | O_CREAT | O_EXCL, 0600);
    for (auto piece = reader.read(); !piece.empty(); piece = reader.read()) {
      budget_.count_bytes(piece.size());
      out.write(piece);
    }
    const std::array times{timespec{member.modified, 0}, timespec{member.modified, 0}};
    if (fchmod(out.descriptor(), (member.mode & 0777U) | 0400U) != 0 || futimens(out.descriptor(), times.data()) != 0) {
      throw_errno("set the mode and time of", target);
    }
  }

  fs::path file_;
  fs::path root_;
  Budget budget_;
  std::map<std::string, fs::path> real_folders_;
};

}  // namespace

void extract(const fs::path& file, const fs::path& folder, const std::function<bool(std::string_view)>& wanted,
             const Limits& limits) {
  Extractor extractor(file, folder, limits);
  walk(file, [&](const Member& member, Reader& reader) {
    if (!wanted || wanted(member.path)) extractor.add(member, reader);
    return true;
  });
}

}  // namespace pkgbuild::archive
