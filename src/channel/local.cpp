#include "pkgbuild/channel/local.hpp"

#include "destinations/folder.hpp"
#include "index/static_channel.hpp"
#include "pkgbuild/archive/read.hpp"
#include "pkgbuild/base/machine.hpp"
#include "selection.hpp"

namespace pkgbuild::channel {
namespace {

/// Solves take the newer of a package's two formats, so a copy that has one of another build beside it must be renewed.
bool has_other_format(const fs::path& folder, const spec::Record& record, const std::vector<fs::path>& added) {
  return std::ranges::any_of(Strings{".conda", ".tar.bz2"}, [&](const std::string& extension) {
    const std::string name = record.stem() + extension;
    return fs::exists(folder / record.subdir / name) &&
           !std::ranges::contains(added, fs::path(name), &fs::path::filename);
  });
}

}  // namespace

std::vector<fs::path> add_to_folder(const fs::path& folder, const std::vector<fs::path>& files, Reporter& reporter) {
  const std::string label(main_label);
  StaticChannel channel(folder, folder_store(folder), reporter);
  std::vector<StoredFile> added(files.size());
  parallel_for(files.size(), [&](std::size_t i) {
    const Package package = read_package(files[i]);
    added[i] = {.record = package.record, .labels = {label}};
    const auto is_same = [&](const StoredFile& copy) { return same_bytes(copy.record, package.record); };
    if (has_other_format(folder, package.record, files) ||
        std::ranges::none_of(channel.find(package, {label}), is_same))
      channel.replace(package, added[i], {});
  });
  if (files.empty()) channel.index_label(label, {});
  channel.announce(added);

  std::vector<fs::path> paths;
  paths.reserve(added.size());
  for (const StoredFile& file : added) paths.push_back(folder / path_in_channel(file.record));
  return paths;
}

IndexSummary index_folder(const fs::path& folder, Reporter& reporter) {
  if (!fs::is_directory(folder)) throw InputError({.file = folder}, "no such folder");
  std::unique_ptr<Store> store = folder_store(folder);
  bool holds_wheels = false;
  bool holds_subdirs = false;
  for (const auto& [name, object] : store->list("", Store::Depth::one_level)) {
    const auto format = archive::package_format(name);
    holds_wheels = holds_wheels || format == archive::Format::wheel;
    holds_subdirs = holds_subdirs || (name.ends_with('/') && is_subdir(trim(name, "/")));
    if (format && format != archive::Format::wheel) {
      reporter.warning({.file = folder / name}, "not indexed: conda looks in folders such as linux-64 and noarch");
    }
  }

  IndexSummary summary;
  if (holds_wheels) {
    Section wheels(*store, "", std::string(wheel_subdir));
    update_index(wheels, ".", summary, reporter);
  }
  if (!holds_wheels || holds_subdirs) {
    IndexSummary rest = StaticChannel(folder, std::move(store), reporter).index_all();
    summary.listed.merge(rest.listed);
    summary.left_out.merge(rest.left_out);
  }
  return summary;
}

IndexSummary index_destination(Destination& destination) {
  auto* channel = dynamic_cast<StaticChannel*>(&destination);
  if (channel == nullptr) throw InputError(fmt::format("{} writes its own indexes", destination.name()));
  channel->recover();
  return channel->index_all();
}

}  // namespace pkgbuild::channel
