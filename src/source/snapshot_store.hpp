#pragma once

#include "pkgbuild/cache/store.hpp"
#include "pkgbuild/source/source.hpp"

/// The cache's `snapshots`. An entry that was found or made is held until this process ends.
namespace pkgbuild::source {

std::optional<cache::Entry> find_snapshot(const std::string& digest, const FetchOptions& options);
cache::Entry obtain_snapshot(const std::string& digest, const FetchOptions& options,
                             const std::function<void(const fs::path&)>& make);
void discard_snapshot(const std::string& digest, const FetchOptions& options);

/// Successive snapshots of one `subject`, such as a folder's path, share their unchanged files through hard links.
std::string latest_snapshot(std::string_view subject, const FetchOptions& options);
void note_latest_snapshot(std::string_view subject, const std::string& digest, const FetchOptions& options);

}  // namespace pkgbuild::source
