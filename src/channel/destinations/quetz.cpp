#include <algorithm>

#include "../declaration.hpp"
#include "../refusal.hpp"
#include "../selection.hpp"
#include "json_api.hpp"
#include "opening.hpp"
#include "pkgbuild/base/digest.hpp"
#include "pkgbuild/base/escape.hpp"
#include "pkgbuild/base/interrupt.hpp"
#include "pkgbuild/base/regex.hpp"

namespace pkgbuild::channel {
namespace {

constexpr double index_patience_seconds = 60;

StoredFile stored_file(const Json& version) {
  StoredFile file{.labels = {std::string(main_label)}};
  read_reply("record of a file", [&] {
    file.record = spec::record_from_json(version["info"]);
    file.declaration = to_json(declaration_from_json(version["info"][declaration_key]));
    file.record.name = version["package_name"].string();
    file.record.version = version["version"].string();
    file.record.subdir = version["platform"].string();
    file.record.file_name = version["filename"].string();
    const auto time = parse_time(version["time_created"].string());
    if (!time || !version["info"].is_object()) throw InputError("it has no valid time_created or info");
    file.uploaded = *time;
  });
  return file;
}

class Quetz : public Destination {
 public:
  Quetz(const std::string& server, std::string channel, const std::string& key, const Opening& opening)
      : api_(server, {.headers = key.empty() ? StringMap() : StringMap{{"X-API-Key", key}}}, "QUETZ_API_KEY",
             opening.access.network, opening.reporter),
        channel_(std::move(channel)),
        has_key_(!key.empty()),
        reporter_(opening.reporter) {}

  [[nodiscard]] std::string name() const override { return "quetz+" + api_.url() + api_path({channel_}); }

  std::string channel_url(const std::string& /*label*/) override { return api_.url() + api_path({"get", channel_}); }

  void check(const Package& package, const Strings& labels) const override {
    if (!has_key_) throw InputError("there is no API key for Quetz", "set QUETZ_API_KEY");
    if (is_wheel(package.record)) throw InputError({.file = package.path}, "Quetz holds only conda packages");
    if (labels != Strings{std::string(main_label)}) reject_labels();
  }

  Listing list(const Strings& names) override {
    Listing listing;
    const Json packages = get_list({"packages"});
    for (const Json& package : packages.array()) {
      const std::string name = package["name"].string_or("");
      if (!has_name({.name = name}, names)) continue;
      const Json versions = get_list({"packages", name, "versions"});
      for (const Json& version : versions.array()) listing.files.push_back(stored_file(version));
    }
    return listing;
  }

  std::vector<StoredFile> find(const Package& package, const Strings& /*labels*/) override {
    if (const auto version = api_.get(path_of(package.record))) return {stored_file(*version)};
    const auto sha256 = checksum_in_storage(package.record);
    if (!sha256 || *sha256 == package.record.sha256) return {};
    return {{.record = with_checksums(package.record, {.sha256 = *sha256}), .labels = {std::string(main_label)}}};
  }

  void create(const Package& package, const Strings& /*labels*/, const net::Progress& progress) override {
    if (post(package, false, progress)) return;
    const bool lacks_only_its_record =
        !api_.get(path_of(package.record)) && checksum_in_storage(package.record) == package.record.sha256;
    if (!lacks_only_its_record || !post(package, true, progress)) throw name_taken(path_in_channel(package.record));
  }

  void replace(const Package& package, const StoredFile& /*old*/, const net::Progress& progress) override {
    if (!post(package, true, progress)) throw name_taken(path_in_channel(package.record));
  }

  void add_label(const StoredFile& /*file*/, const std::string& /*label*/) override { reject_labels(); }

  void download(const StoredFile& file, const fs::path& path) override {
    const net::Request request = api_.request("GET", api_path({"get", channel_, path_in_channel(file.record)}));
    if (!api_.save(request, path)) Destination::download(file, path);
  }

  /// Quetz indexes in the background.
  void announce(const std::vector<StoredFile>& files) override {
    std::vector<StoredFile> waiting = files;
    std::chrono::milliseconds pause(100);
    for (const Stopwatch watch; watch.seconds() < index_patience_seconds; pause += pause / 2) {
      std::map<std::string, Json> indexes;
      std::erase_if(waiting, [&](const StoredFile& file) { return is_indexed(file.record, indexes); });
      if (waiting.empty()) return;
      pause_for(pause);
      check_interrupt();
    }
    reporter_.warning({}, fmt::format("Quetz has not yet indexed {}", count_of(waiting.size(), "file")));
  }

  void remove(const std::vector<StoredFile>& files, const Strings& /*labels*/) override {
    for (const StoredFile& file : files) api_.send_retrying(api_.request("DELETE", path_of(file.record)), {404});
  }

 private:
  [[noreturn]] static void reject_labels() { throw InputError("Quetz has no labels", "use a channel for each"); }

  [[nodiscard]] std::string path(const Strings& parts) const {
    return api_path({"api", "channels", channel_, join(parts, "/")});
  }

  [[nodiscard]] std::string path_of(const spec::Record& record) const {
    return path({"packages", record.name, "versions", record.subdir, record.file_name});
  }

  Json get_list(const Strings& parts) {
    const auto list = api_.get(path(parts));
    if (!list || !list->is_array()) throw Failure(fmt::format("{}{} gives no list", api_.url(), path(parts)));
    return *list;
  }

  /// Quetz stores a file before it records it. If it fails in between, the name is taken but not listed.
  std::optional<std::string> checksum_in_storage(const spec::Record& record) {
    std::optional<std::string> sha256;
    api_.retrying([&] {
      Hasher hasher;
      net::Request request = api_.request("GET", api_path({"get", channel_, path_in_channel(record)}));
      request.receiver = [&](const net::Response& /*head*/) -> Sink {
        return [&](std::string_view bytes) { hasher.update(bytes); };
      };
      if (api_.send(request, {404}).ok()) sha256 = hasher.hex();
    });
    return sha256;
  }

  /// Two files of a new package at once make Quetz fail in that way.
  std::mutex& mutex_of(const std::string& package_name) {
    const std::scoped_lock lock(mutex_);
    return package_mutexes_[package_name];
  }

  /// False if the name is taken. Quetz's other route, /upload, writes over an old file in place; this one renames.
  bool post(const Package& package, bool force, const net::Progress& progress) {
    const std::scoped_lock lock(mutex_of(package.record.name));
    net::Request request = api_.request("POST", path({"files/"}));
    request.body = net::Form{.fields = {{"force", force ? "true" : "false"}},
                             .file_field = "files",
                             .file_name = package.record.file_name,
                             .file = package.path};
    request.progress = progress;
    return api_.send(request, {409}).ok();
  }

  bool is_indexed(const spec::Record& record, std::map<std::string, Json>& indexes) {
    if (!indexes.contains(record.subdir)) {
      indexes[record.subdir] = api_.get(api_path({"get", channel_, record.subdir, "repodata.json"})).value_or(Json());
    }
    const Json& list = indexes[record.subdir][record.file_name.ends_with(".conda") ? "packages.conda" : "packages"];
    return list[record.file_name]["sha256"].string_or("") == record.sha256;
  }

  JsonApi api_;
  std::string channel_;
  bool has_key_;
  Reporter& reporter_;
  std::mutex mutex_;
  std::map<std::string, std::mutex> package_mutexes_;
};

}  // namespace

std::unique_ptr<Destination> open_quetz(const Opening& opening) {
  static const Regex form(R"((https?://[^/]+.*?)(?:/api/channels|/channels|/get)?/([^/]+))");
  const std::string url = base_url(opening.address);
  const auto match = std::ranges::count(url, '/') > 2 ? form.full_match(url) : std::nullopt;
  if (!match) throw InputError(fmt::format("'{}' names no channel", url), "write quetz+https://SERVER/CHANNEL");
  return std::make_unique<Quetz>((*match)[1], url_decode((*match)[2]), opening.token({"QUETZ_API_KEY"}), opening);
}

}  // namespace pkgbuild::channel
