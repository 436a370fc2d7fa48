#include "snapshot_store.hpp"

#include "cache/hold.hpp"

namespace pkgbuild::source {
namespace {

constexpr std::string_view snapshots_kind = "snapshots";

cache::Key held_key(const std::string& digest, const FetchOptions& options) {
  cache::Key key("snapshot 1");
  key.add("digest", digest);
  cache::hold_entry(options.cache / snapshots_kind / key.digest());
  return key;
}

fs::path latest_file(std::string_view subject, const FetchOptions& options) {
  return options.cache / "stamps" / (digest(subject) + ".latest");
}

}  // namespace

std::optional<cache::Entry> find_snapshot(const std::string& digest, const FetchOptions& options) {
  return cache::Store(options.cache, snapshots_kind).find(held_key(digest, options));
}

cache::Entry obtain_snapshot(const std::string& digest, const FetchOptions& options,
                             const std::function<void(const fs::path&)>& make) {
  return cache::Store(options.cache, snapshots_kind).obtain(held_key(digest, options), make);
}

void discard_snapshot(const std::string& digest, const FetchOptions& options) {
  cache::Store(options.cache, snapshots_kind).discard(held_key(digest, options));
}

std::string latest_snapshot(std::string_view subject, const FetchOptions& options) {
  const auto file = latest_file(subject, options);
  return fs::exists(file) ? read_file(file) : "";
}

void note_latest_snapshot(std::string_view subject, const std::string& digest, const FetchOptions& options) {
  write_file(latest_file(subject, options), digest);
}

}  // namespace pkgbuild::source
