#include "pkgbuild/archive/read.hpp"

#include <algorithm>
#include <array>

#include "reader.hpp"

namespace pkgbuild::archive {
namespace {

constexpr Limits in_memory{.size = std::uint64_t{256} << 20U, .ratio = 0};

std::string read_contents(const Member& member, Reader& reader, Budget& budget) {
  budget.count_member(member);
  std::string contents;
  for (auto piece = reader.read(); !piece.empty(); piece = reader.read()) {
    budget.count_bytes(piece.size());
    contents += piece;
  }
  return contents;
}

}  // namespace

std::string_view extension(Format format) {
  constexpr std::array extensions{".tar.bz2", ".conda", ".whl"};
  return extensions.at(static_cast<std::size_t>(format));
}

std::optional<Format> package_format(const fs::path& file) {
  for (const Format format : {Format::tar_bz2, Format::conda, Format::wheel}) {
    if (file.native().ends_with(extension(format))) return format;
  }
  return std::nullopt;
}

bool is_archive(const fs::path& file) {
  constexpr std::array endings{".tar", ".tar.gz", ".tgz", ".taz",      ".tar.bz2", ".tbz",    ".tbz2",    ".tz2",
                               ".txz", ".tar.xz", ".tlz", ".tar.lzma", ".tar.lz",  ".tar.z",  ".tar.zst", ".tzst",
                               ".zip", ".7z",     ".rar", ".whl",      ".conda",   ".tar.lz4"};
  const std::string name = lower(file.filename().native());
  return std::ranges::any_of(endings, [&](const char* ending) { return name.ends_with(ending); });
}

StringMap read_members(const fs::path& file, const std::function<bool(std::string_view)>& wanted) {
  StringMap found;
  Budget budget(file, in_memory);
  walk(file, [&](const Member& member, Reader& reader) {
    if (member.kind == Member::Kind::file && wanted(member.path)) {
      found[member.path] = read_contents(member, reader, budget);
    }
    return true;
  });
  return found;
}

StringMap read_info(const fs::path& package, const Strings& paths) {
  StringMap found;
  Budget budget(package, in_memory);
  // A package that starts with info/ has all the files directly in that folder there; deeper ones may come later.
  bool all_at_start = std::ranges::all_of(paths, [](const auto& path) { return std::ranges::count(path, '/') == 1; });
  bool has_index = false;
  const auto visit = [&](const Member& member, Reader& reader) {
    if (member.kind == Member::Kind::folder) return true;
    if (!member.path.starts_with("info/")) {
      if (all_at_start && has_index) return false;
      all_at_start = false;
    }
    has_index = has_index || member.path == "info/index.json";
    if (member.kind == Member::Kind::file && contains(paths, member.path)) {
      found[member.path] = read_contents(member, reader, budget);
    }
    return found.size() < paths.size();
  };
  walk(package, visit, "info-");
  return found;
}

void verify(const fs::path& file) {
  Budget budget(file, {});
  walk(file, [&](const Member& member, Reader& reader) {
    budget.count_member(member);
    for (auto piece = reader.read(); !piece.empty(); piece = reader.read()) budget.count_bytes(piece.size());
    return true;
  });
}

void verify_container(const fs::path& file) {
  if (package_format(file) != Format::conda) {
    verify(file);
    return;
  }
  Reader zip(file, Reader::Layer::members);
  while (zip.next()) zip.drain();
}

}  // namespace pkgbuild::archive
