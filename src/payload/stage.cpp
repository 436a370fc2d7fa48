#include <set>

#include "base/hard_links.hpp"
#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/base/interrupt.hpp"
#include "steps.hpp"

namespace pkgbuild::payload {
namespace {

/// What a link in the package should say. One that leaves the prefix is reported, and stays as it is.
fs::path link_target(const Request& request, const std::string& source, Reporter& reporter) {
  fs::path target = fs::read_symlink(request.prefix / source);
  const fs::path prefix = fs::path(request.placeholder).lexically_normal();
  const fs::path folder = (prefix / source).parent_path();
  fs::path reached = (folder / target).lexically_normal();
  if (!reached.has_filename()) reached = reached.parent_path();
  if (!is_inside(reached, prefix)) {
    reporter.warning({}, fmt::format("the link {} points outside the prefix, to {}", source, target.string()));
    return target;
  }
  return target.is_absolute() ? reached.lexically_relative(folder) : target;
}

/// A link between two files of the package still joins them after one has moved.
fs::path follow_move(const StringMap& moved, const std::string& source, const std::string& path, fs::path target) {
  const fs::path reached = (fs::path(source).parent_path() / target).lexically_normal();
  const auto found = moved.find(reached.native());
  if (found == moved.end()) return target;
  return ("/" / fs::path(found->second)).lexically_relative(("/" / fs::path(path)).parent_path());
}

void stage_file(const fs::path& from, const fs::path& to, fs::perms permissions) {
  // No installed package's file is unreadable, so this changes none in a cache.
  if ((permissions & fs::perms::owner_read) == fs::perms::none) {
    fs::permissions(from, fs::perms::owner_read, fs::perm_options::add);
  }
  link_or_copy(from, to);
}

}  // namespace

void stage(const Request& request, const Layout& layout, Reporter& reporter) {
  StringMap moved;
  std::set<fs::path> folders{request.destination};
  for (const auto& [path, source] : layout) {
    if (path != source) moved.emplace(source, path);
    folders.insert((request.destination / path).parent_path());
  }
  for (const fs::path& folder : folders) fs::create_directories(folder);

  for (const auto& [path, source] : layout) {
    check_interrupt();
    const fs::file_status status = fs::symlink_status(request.prefix / source);
    if (fs::is_symlink(status)) {
      fs::create_symlink(follow_move(moved, source, path, link_target(request, source, reporter)),
                         request.destination / path);
    } else {
      stage_file(request.prefix / source, request.destination / path, status.permissions());
    }
  }
}

}  // namespace pkgbuild::payload
