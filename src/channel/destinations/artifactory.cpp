#include "../index/entry.hpp"
#include "../refusal.hpp"
#include "../selection.hpp"
#include "json_api.hpp"
#include "opening.hpp"
#include "pkgbuild/archive/read.hpp"
#include "pkgbuild/base/escape.hpp"
#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/base/machine.hpp"
#include "pkgbuild/base/regex.hpp"
#include "pkgbuild/spec/wheel_name.hpp"
#include "repodata.hpp"

namespace pkgbuild::channel {
namespace {

net::Credentials artifactory_credentials(const Opening& opening) {
  if (const std::string token = opening.token({"ARTIFACTORY_TOKEN"}); !token.empty()) {
    return {.headers = {{"Authorization", "Bearer " + token}}};
  }
  return {.user = opening.setting("username", {"ARTIFACTORY_USERNAME"}),
          .password = opening.variable({"ARTIFACTORY_PASSWORD"})};
}

/// Where Artifactory itself would put the file.
std::string path_in_repository(const spec::Record& record) {
  return is_wheel(record) ? join({record.name, record.version, record.file_name}, "/") : path_in_channel(record);
}

/// What a file's path tells. Nothing if it is no package.
std::optional<spec::Record> record_at(const fs::path& path) {
  const std::string name = path.filename();
  if (name.ends_with(".whl"))
    return spec::try_parse_wheel_name(name) ? std::optional(record_of_wheel(name)) : std::nullopt;
  static const Regex stem("(.+)-[^-]+-[^-]+");
  const auto match = stem.full_match(name);
  if (!match || !archive::package_format(path) || !is_subdir(path.parent_path().string())) return std::nullopt;
  return spec::Record{.name = (*match)[1], .subdir = path.parent_path(), .file_name = name};
}

/// The server writes the indexes. It does not tell what a wheel depends on, so each file gets a note beside it.
class Artifactory : public Destination {
 public:
  Artifactory(const std::string& server, std::string repository, const Opening& opening)
      : api_(server, artifactory_credentials(opening),
             "ARTIFACTORY_TOKEN, or ARTIFACTORY_USERNAME and ARTIFACTORY_PASSWORD", opening.access.network,
             opening.reporter),
        repository_(std::move(repository)) {}

  [[nodiscard]] std::string name() const override { return "artifactory+" + api_.url() + address(""); }
  std::string channel_url(const std::string& /*label*/) override { return api_.url() + "/api/conda" + address(""); }

  void check(const Package& /*package*/, const Strings& labels) const override {
    if (labels != Strings{std::string(main_label)}) reject_labels();
  }

  Listing list(const Strings& names) override {
    const Json reply = api_.get("/api/storage" + address("") + "?list&deep=1").value_or(Json());
    if (!reply["files"].is_array()) throw Failure(name() + " gives no list of files", "check the repository's name");
    Listing listing;
    read_reply("list of files", [&] {
      for (const Json& item : reply["files"].array()) {
        const std::string path(trim(item["uri"].string(), "/"));
        const auto record = record_at(path);
        if (!record || !has_name(*record, names)) continue;
        StoredFile file{.record = *record, .basename = path};
        file.record.sha256 = item["sha2"].string_or("");
        const auto time = parse_time(item["lastModified"].string());
        if (!time) throw InputError(path + " has no valid lastModified");
        file.uploaded = *time;
        listing.files.push_back(std::move(file));
      }
    });
    complete(listing);
    return listing;
  }

  std::vector<StoredFile> find(const Package& package, const Strings& /*labels*/) override {
    const std::string path = path_in_repository(package.record);
    const auto info = api_.get("/api/storage" + address(path));
    if (!info) return {};
    StoredFile file{.labels = {std::string(main_label)}, .basename = path};
    read_reply("record of " + path, [&] {
      const Json& sums = (*info)["checksums"];
      file.record =
          with_checksums(package.record, {.sha256 = sums["sha256"].string_or(""), .md5 = sums["md5"].string()});
    });
    return {file};
  }

  /// Artifactory has no conditional write. It refuses to overwrite only for a user who may not delete.
  void create(const Package& package, const Strings& /*labels*/, const net::Progress& progress) override {
    put_note(package);
    if (!find(package, {}).empty()) throw name_taken(package.record.file_name);
    put(package, progress);
  }

  void replace(const Package& package, const StoredFile& /*old*/, const net::Progress& progress) override {
    put_note(package);
    put(package, progress);
  }

  void add_label(const StoredFile& /*file*/, const std::string& /*label*/) override { reject_labels(); }

  void remove(const std::vector<StoredFile>& files, const Strings& /*labels*/) override {
    for (const StoredFile& file : files) {
      for (const std::string& path : {note_key(file.basename), file.basename}) {
        api_.send_retrying(api_.request("DELETE", address(path)), {404});
      }
    }
  }

  void download(const StoredFile& file, const fs::path& path) override {
    if (!api_.save(api_.request("GET", address(file.basename)), path)) Destination::download(file, path);
  }

 private:
  [[noreturn]] static void reject_labels() {
    throw InputError("Artifactory has no labels", "use a repository for each");
  }

  [[nodiscard]] std::string address(const std::string& path) const {
    return "/" + url_encode(path.empty() ? repository_ : repository_ + "/" + path, "/");
  }

  void put_note(const Package& package) {
    net::Request request = api_.request("PUT", address(note_key(path_in_repository(package.record))));
    request.headers["Content-Type"] = "text/plain";
    request.body = write_note(entry_of(package));
    api_.send(request);
  }

  void put(const Package& package, const net::Progress& progress) {
    net::Request request = api_.request("PUT", address(path_in_repository(package.record)));
    request.headers["X-Checksum-Sha256"] = package.record.sha256;
    request.body = net::FileRange{.path = package.path, .size = package.record.size};
    request.progress = progress;
    const net::Response response = api_.send(request, {409});
    if (response.ok()) return;
    // It was damaged on the way.
    if (lower(response.body).contains("checksum")) throw net::TransientError(net::describe(response));
    throw Failure(net::describe(response));
  }

  /// From the file's note, else from the server's index, else from the file itself.
  StoredFile described(const StoredFile& file, const FilesByName& indexed) {
    const spec::Record& record = file.record;
    const net::Response note = api_.send_retrying(api_.request("GET", address(note_key(file.basename))), {404});
    std::optional<IndexEntry> entry = read_note(note.body, record.sha256);
    const auto listed = indexed.find(record.file_name);
    if (!entry && listed != indexed.end() && same_bytes(listed->second.record, record)) return listed->second;
    if (!entry) {
      const TemporaryFolder scratch;
      download(file, scratch / record.file_name);
      entry = entry_of(read_package(scratch / record.file_name));
    }
    return stored_file_of(*entry, record.subdir, record.file_name);
  }

  void complete(Listing& listing) {
    constexpr unsigned requests_at_once = 8;
    std::map<std::string, FilesByName> indexes;
    for (const StoredFile& file : listing.files) {
      const std::string& subdir = file.record.subdir;
      if (!indexes.try_emplace(subdir).second || is_wheel(file.record)) continue;
      const auto repodata = api_.get(address(subdir + "/repodata.json"));
      if (repodata) indexes[subdir] = files_in_repodata(*repodata, subdir);
    }
    std::mutex mutex;
    const auto complete_one = [&](std::size_t i) {
      StoredFile& file = listing.files[i];
      try {
        StoredFile whole = described(file, indexes.at(file.record.subdir));
        whole.uploaded = file.uploaded;
        whole.basename = file.basename;
        file = std::move(whole);
      } catch (const InputError& error) {
        const std::scoped_lock lock(mutex);
        listing.problems.push_back(fmt::format("{}: {}", file.basename, error.what()));
      }
    };
    parallel_for(listing.files.size(), complete_one, requests_at_once);
    std::erase_if(listing.files, [](const StoredFile& file) { return file.labels.empty(); });
  }

  JsonApi api_;
  std::string repository_;
};

}  // namespace

std::unique_ptr<Destination> open_artifactory(const Opening& opening) {
  static const Regex form(R"((https?://[^/]+(?:(?:/[^/]+)*?/artifactory)?+)(?:/api/(?:conda|pypi))?/(.+))");
  const std::string url = base_url(opening.address);
  const auto match = form.full_match(url);
  if (!match) {
    throw InputError(fmt::format("'{}' names no repository", url),
                     "write artifactory+https://SERVER/artifactory/REPOSITORY");
  }
  return std::make_unique<Artifactory>((*match)[1], url_decode((*match)[2]), opening);
}

}  // namespace pkgbuild::channel
