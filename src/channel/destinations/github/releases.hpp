#pragma once

#include <list>

#include "api.hpp"

namespace pkgbuild::channel::github {

struct Asset {
  std::int64_t id = 0;
  std::string name;
  /// What the release's page shows in place of the name.
  std::string label;
  std::string url;
  /// Empty for one from before GitHub told it.
  std::string sha256;
  std::uint64_t size = 0;
  UnixTime time = 0;
  /// A failed upload may stay listed.
  bool is_whole = false;
};

struct Release {
  std::int64_t id = 0;
  std::string tag;
  std::string upload_url;
  bool is_draft = false;
  bool is_immutable = false;
  /// Whether pkgbuild created it.
  bool is_ours = false;
  std::list<Asset> assets;

  [[nodiscard]] const Asset* named(std::string_view name) const;
};

/// A repository's releases. They are read once, follow the changes made here, and are read anew after any fault.
/// References into them last until then. Nothing that changes them retries, unless it says so.
class Releases {
 public:
  explicit Releases(Api& api) : api_(api) {}

  /// The published ones first, and then oldest first.
  std::list<Release>& all();
  void forget() { is_loaded_ = false; }

  void create_draft(const std::string& tag, bool is_prerelease);
  /// With retries.
  void publish(std::int64_t release_id);
  /// With retries.
  void remove(const Release& release);

  /// Throws net::TransientError if the name is taken, the release has closed, or the bytes did not arrive as they are.
  const Asset& upload(Release& release, const std::string& name, const std::string& label, const Package& package,
                      const net::Progress& progress);
  void rename(Release& release, const Asset& asset, const std::string& name);
  /// With retries.
  void remove(Release& release, const Asset& asset);
  /// With retries. Removes an asset that was not whole; throws net::TransientError if it has become so.
  void remove_unfinished(Release& release, const Asset& asset);
  /// With retries. False if it is gone.
  bool download(const Asset& asset, const fs::path& file);

 private:
  net::Response change(const net::Request& request, std::initializer_list<int> tolerated = {});
  /// Nothing if the release is gone.
  std::optional<std::list<Asset>> assets_of(const Json& release);
  [[noreturn]] void throw_refused_upload(std::int64_t release_id, const std::string& name,
                                         const net::Response& response);

  Api& api_;
  bool is_loaded_ = false;
  std::list<Release> releases_;
};

}  // namespace pkgbuild::channel::github
