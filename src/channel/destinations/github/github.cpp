#include <algorithm>
#include <set>

#include "../../index/static_channel.hpp"
#include "../../refusal.hpp"
#include "branch.hpp"
#include "pkgbuild/base/digest.hpp"
#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/base/regex.hpp"
#include "placement.hpp"

namespace pkgbuild::channel {
namespace github {
namespace {

/// An asset cannot be overwritten. Its successor goes up under this ending, and takes the name once it is whole.
constexpr std::string_view successor_suffix = ".replacing";

/// The packages are release assets, and the index is on the branch that GitHub Pages serves. The releases are always
/// read after the branch, so a commit that succeeds misses no file of an earlier one. Requests go one at a time, which
/// GitHub's rate limits ask for.
class ReleaseStore : public Store {
 public:
  ReleaseStore(const std::string& repository, std::string tag, std::string site, const Opening& opening)
      : api_(repository, opening),
        branch_(api_, opening.settings["pages_branch"].text_or("gh-pages")),
        releases_(api_),
        tag_(std::move(tag)),
        site_(std::move(site)),
        reporter_(opening.reporter) {}

  [[nodiscard]] std::string url() const override { return site_; }
  [[nodiscard]] Isolation isolation() const override { return Isolation::commits; }

  void check(const std::string& key, const Package& package) override {
    constexpr std::uint64_t size_limit = std::uint64_t{2} << 30U;
    static const Regex kept_name(R"([\w.+-]+)");
    if (!api_.has_token()) throw InputError("there is no token for GitHub", "set GH_TOKEN or GITHUB_TOKEN");
    if (package.record.size >= size_limit) {
      throw Failure(fmt::format("it has {}, and GitHub takes only files below 2 GiB", human_size(package.record.size)),
                    "build with --slice, or cut it with `pkgbuild slice`, and upload the slices");
    }
    if (!kept_name.full_match(package.record.file_name)) {
      throw Failure("GitHub would rename it, and installers would then misread it", "use a version without an epoch");
    }
    const auto lock = enter();
    if (!locate(key)) tag_for(releases_.all(), key, tag_);
  }

  /// Finishes the replacements that were killed between the two names.
  void sweep() override {
    const auto lock = enter();
    api_.retrying([&] {
      for (Release& release : releases_.all()) {
        for (const Asset& asset : std::list(release.assets)) {
          if (!asset.is_whole || !asset.name.ends_with(successor_suffix)) continue;
          const std::string name = asset.name.substr(0, asset.name.size() - successor_suffix.size());
          if (asset.label.ends_with("/" + name) && release.named(name) == nullptr)
            releases_.rename(release, asset, name);
        }
      }
    });
  }

  void seal() override {
    const auto lock = enter();
    for (const Release& release : std::list(releases_.all())) {
      if (!release.is_draft || !touched_.contains(release.id)) continue;
      if (release.is_ours) {
        releases_.publish(release.id);
      } else {
        reporter_.warning({}, fmt::format("the release {} is a draft, so its files are not in the index; once it is "
                                          "published, repeat this command or run `pkgbuild index`",
                                          release.tag));
      }
    }
  }

  Objects list(const std::string& folder, Depth depth) override {
    const auto lock = enter();
    Objects objects;
    const auto add = [&](const std::string& key, const Object& object) {
      if (key.empty() || !key.starts_with(folder)) return;
      const std::size_t slash = depth == Depth::one_level ? key.find('/', folder.size()) : std::string::npos;
      if (slash == std::string::npos) objects.emplace(key.substr(folder.size()), object);
      if (slash != std::string::npos) objects[key.substr(folder.size(), slash + 1 - folder.size())];
    };
    for (const Release& release : releases_.all()) {
      for (const Asset& asset : release.assets) add(key_of(asset), object_of(release, asset));
    }
    for (const auto& [path, object] : branch_.files()) add(path, object);
    return objects;
  }

  std::optional<std::string> read(const std::string& key) override {
    const auto lock = enter();
    return branch_.read(key);
  }

  bool holds(const std::string& /*key*/, const Object& object, std::string_view contents) override {
    return object.stamp == Branch::blob_id(contents);
  }

  bool write(const std::string& key, const std::string& contents, const std::optional<std::string>& expected) override {
    const auto lock = enter();
    branch_.write(key, contents, !expected);
    return true;
  }

  void remove(const std::string& key) override {
    const auto lock = enter();
    branch_.remove(key);
  }

  bool commit() override {
    const auto lock = enter();
    return branch_.commit();
  }

  std::optional<spec::Record> identify(const std::string& key) override {
    const auto lock = enter();
    const auto place = locate(key);
    if (!place) return std::nullopt;
    touched_.insert(place->release.id);
    if (!place->asset.sha256.empty()) return spec::Record{.sha256 = place->asset.sha256, .size = place->asset.size};
    const TemporaryFolder scratch;
    if (!releases_.download(place->asset, scratch / "asset")) return std::nullopt;
    return spec::Record{.sha256 = digest_file(scratch / "asset"), .size = place->asset.size};
  }

  std::optional<IndexEntry> inspect(const std::string& key) override {
    const TemporaryFolder scratch;
    const auto file = fetch(key, scratch.path());
    return file ? std::optional(entry_of(read_package(*file))) : std::nullopt;
  }

  std::optional<fs::path> fetch(const std::string& key, const fs::path& scratch) override {
    const auto lock = enter();
    const auto place = locate(key);
    const fs::path file = scratch / fs::path(key).filename();
    return place && releases_.download(place->asset, file) ? std::optional(file) : std::nullopt;
  }

  std::string put_package(const std::string& key, const Package& package, bool overwrite,
                          const net::Progress& progress) override {
    const auto lock = enter();
    const auto old = locate(key);
    if (old && !overwrite) throw name_taken(key);
    if (old) return replace(*old, key, package, progress);
    const std::string tag = tag_for(releases_.all(), key, tag_);
    if (!std::ranges::contains(releases_.all(), tag, &Release::tag)) releases_.create_draft(tag, tag_.empty());
    const auto release = std::ranges::find(releases_.all(), tag, &Release::tag);
    if (release == releases_.all().end()) {
      releases_.forget();
      throw net::TransientError(fmt::format("the new release {} is not listed yet", tag));
    }
    return stamp_of(upload(*release, package.record.file_name, key, package, progress));
  }

  /// An immutable release can only go whole, and pruning takes all of its files or none.
  void remove_package(const std::string& key) override {
    const auto lock = enter();
    const auto place = locate(key);
    if (!place) return;
    if (!place->release.is_immutable) {
      remove_successor(*place);
      return releases_.remove(place->release, place->asset);
    }
    if (object_of(place->release, place->asset).unit == permanent_unit) {
      throw Failure(fmt::format("{} is in the immutable release {}", key, place->release.tag));
    }
    releases_.remove(place->release);
  }

 private:
  struct Place {
    Release& release;
    const Asset& asset;
  };

  [[nodiscard]] std::unique_lock<std::mutex> enter() {
    std::unique_lock lock(mutex_);
    if (branch_.load()) releases_.forget();
    return lock;
  }

  static std::string stamp_of(const Asset& asset) { return fmt::format("{} {}", asset.id, asset.size); }

  static Object object_of(const Release& release, const Asset& asset) {
    Object object{.stamp = stamp_of(asset), .size = asset.size, .time = asset.time, .url = asset.url};
    object.is_withdrawn = release.is_draft;
    if (release.is_immutable) {
      const std::string key = key_of(asset);
      object.unit = release.is_ours && !key.empty() && is_rolling(release, key) ? release.tag : permanent_unit;
    }
    return object;
  }

  std::optional<Place> locate(const std::string& key) {
    for (Release& release : releases_.all()) {
      for (const Asset& asset : release.assets) {
        if (key.ends_with(asset.name) && key_of(asset) == key) return Place{release, asset};
      }
    }
    return std::nullopt;
  }

  /// The releases may have been read anew since the name was found free.
  const Asset& upload(Release& release, const std::string& name, const std::string& key, const Package& package,
                      const net::Progress& progress) {
    if (const Asset* other = release.named(name)) {
      if (other->is_whole) throw name_taken(key);
      releases_.remove_unfinished(release, *other);
    }
    return releases_.upload(release, name, key, package, progress);
  }

  /// One that an earlier replacement left.
  void remove_successor(const Place& place) {
    if (const Asset* successor = place.release.named(place.asset.name + std::string(successor_suffix)))
      releases_.remove(place.release, *successor);
  }

  std::string replace(const Place& old, const std::string& key, const Package& package, const net::Progress& progress) {
    if (old.release.is_immutable) {
      throw Failure(fmt::format("it is in the immutable release {}", old.release.tag), "raise the build number");
    }
    const std::string name = old.asset.name;
    remove_successor(old);
    const Asset successor = upload(old.release, name + std::string(successor_suffix), key, package, progress);
    releases_.remove(old.release, old.asset);
    api_.retrying([&] { releases_.rename(old.release, successor, name); });
    return stamp_of(successor);
  }

  Api api_;
  Branch branch_;
  Releases releases_;
  std::string tag_;
  std::string site_;
  Reporter& reporter_;
  std::mutex mutex_;
  /// The releases that hold files of this run.
  std::set<std::int64_t> touched_;
};

}  // namespace
}  // namespace github

std::unique_ptr<Destination> open_github(const Opening& opening) {
  static const Regex form(R"(([A-Za-z0-9][\w-]*)/((?!\.\.?(?:@|$))[\w.-]+)(?:@([^\s~^:?*\[\\]+))?)");
  const auto match = form.full_match(opening.address);
  if (!match) {
    throw InputError(fmt::format("'github:{}' names no repository", opening.address),
                     "write github:OWNER/REPO, or github:OWNER/REPO@TAG for one release");
  }
  const std::string host = lower((*match)[1]) + ".github.io";
  std::string site = "https://" + host + (lower((*match)[2]) == host ? "" : "/" + (*match)[2]);
  if (const std::string chosen = opening.setting("pages_url"); !chosen.empty()) site = base_url(chosen);
  auto store = std::make_unique<github::ReleaseStore>((*match)[1] + "/" + (*match)[2], (*match)[3], site, opening);
  return std::make_unique<StaticChannel>("github:" + opening.address, std::move(store), opening.reporter);
}

}  // namespace pkgbuild::channel
