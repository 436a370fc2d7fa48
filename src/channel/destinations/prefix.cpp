#include <array>

#include "../refusal.hpp"
#include "../selection.hpp"
#include "json_api.hpp"
#include "opening.hpp"
#include "pkgbuild/base/digest.hpp"
#include "pkgbuild/base/escape.hpp"
#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/base/regex.hpp"
#include "repodata.hpp"
#include "trusted_publishing.hpp"

namespace pkgbuild::channel {
namespace {

const std::string prefix_audience = "prefix.dev";

/// The server has no list of a channel's subdirs.
constexpr std::array prefix_subdirs{
    "noarch",        "linux-64",    "linux-32",      "linux-aarch64", "linux-armv6l", "linux-armv7l",
    "linux-ppc64le", "linux-ppc64", "linux-riscv64", "linux-s390x",   "osx-64",       "osx-arm64",
    "win-64",        "win-32",      "win-arm64",     "freebsd-64",    "wasi-wasm32",  "emscripten-wasm32",
    "zos-z"};

/// A channel is read as installers read it. Its repodata follows an upload only after a while, so the server's answers
/// to this run count first.
class Prefix : public Destination {
 public:
  Prefix(std::string server, std::string channel, const Opening& opening)
      : server_(std::move(server)),
        channel_(std::move(channel)),
        key_(opening.token({"PREFIX_API_KEY"})),
        network_(opening.access.network),
        reporter_(opening.reporter),
        publisher_(opening.access.environment, network_, reporter_) {}

  [[nodiscard]] std::string name() const override { return "prefix+" + server_ + api_path({channel_}); }
  std::string channel_url(const std::string& /*label*/) override { return server_ + api_path({channel_}); }

  [[nodiscard]] bool lists_declarations() const override { return false; }

  void check(const Package& package, const Strings& labels) const override {
    if (key_.empty() && !is_trusted()) {
      throw InputError("there is no API key for prefix.dev", "set PREFIX_API_KEY, or set up trusted publishing");
    }
    if (is_wheel(package.record)) throw InputError({.file = package.path}, "prefix.dev holds only conda packages");
    if (labels != Strings{std::string(main_label)}) reject_labels();
    const std::vector<fs::path> attestations = attestations_beside(package);
    if (attestations.size() > 1) {
      throw InputError({.file = package.path}, "prefix.dev takes one attestation, and this has several beside it");
    }
    for (const fs::path& file : attestations) Json::load(file);
  }

  Listing list(const Strings& names) override {
    Listing listing;
    for (const std::string subdir : prefix_subdirs) {
      const auto files = indexed(subdir);
      if (!files && subdir == "noarch") throw Failure(name() + " is no channel, or is private", "set PREFIX_API_KEY");
      for (const auto& [file_name, file] : files.value_or(FilesByName())) {
        if (has_name(file.record, names)) listing.files.push_back(file);
      }
    }
    return listing;
  }

  std::vector<StoredFile> find(const Package& package, const Strings& /*labels*/) override {
    const std::string path = path_in_channel(package.record);
    const auto as_found = [&](const spec::Record& sums) {
      return std::vector<StoredFile>{
          {.record = with_checksums(package.record, sums), .labels = {std::string(main_label)}}};
    };
    if (const std::scoped_lock lock(mutex_); accepted_.contains(path)) return as_found(accepted_.at(path));
    const FilesByName files = indexed(package.record.subdir).value_or(FilesByName());
    if (const auto file = files.find(package.record.file_name); file != files.end()) return {file->second};
    const TemporaryFolder scratch;
    if (!save(package.record, scratch / "file")) return {};
    return as_found({.sha256 = digest_file(scratch / "file")});
  }

  void create(const Package& package, const Strings& /*labels*/, const net::Progress& progress) override {
    post(package, "", progress);
  }

  void replace(const Package& package, const StoredFile& /*old*/, const net::Progress& progress) override {
    post(package, "?force=true", progress);
  }

  void add_label(const StoredFile& /*file*/, const std::string& /*label*/) override { reject_labels(); }

  void remove(const std::vector<StoredFile>& files, const Strings& /*labels*/) override {
    for (const StoredFile& file : files) {
      JsonApi server = api();
      const std::string path = api_path({"api/v1/delete", channel_, path_in_channel(file.record)});
      server.send_retrying(server.request("DELETE", path), {404});
    }
  }

  void download(const StoredFile& file, const fs::path& path) override {
    if (!save(file.record, path)) Destination::download(file, path);
  }

 private:
  [[noreturn]] static void reject_labels() { throw InputError("prefix.dev has no labels", "use a channel for each"); }

  [[nodiscard]] bool is_trusted() const { return key_.empty() && publisher_.has_identity(prefix_audience); }

  /// Anew for each step, since a minted token runs out.
  JsonApi api() {
    std::string token = key_;
    if (is_trusted()) token = trim(publisher_.mint(server_ + "/api/oidc/mint_token", prefix_audience), "\" \r\n");
    net::Credentials credentials;
    if (!token.empty()) credentials.headers["Authorization"] = "Bearer " + token;
    return {server_, credentials, "PREFIX_API_KEY, or the channel's trusted publishers", network_, reporter_};
  }

  std::optional<FilesByName> indexed(const std::string& subdir) {
    const auto repodata = api().get(api_path({channel_, subdir, "repodata.json"}));
    return repodata ? std::optional(files_in_repodata(*repodata, subdir)) : std::nullopt;
  }

  bool save(const spec::Record& record, const fs::path& file) {
    JsonApi server = api();
    return server.save(server.request("GET", api_path({channel_, path_in_channel(record)})), file);
  }

  void post(const Package& package, const std::string& query, const net::Progress& progress) {
    const spec::Record& record = package.record;
    net::Form form{.file_field = "file",
                   .file_name = record.file_name,
                   .file = package.path,
                   .file_headers = {{"Content-Length", std::to_string(record.size)},
                                    {"X-File-Name", record.file_name},
                                    {"X-File-SHA256", record.sha256}}};
    for (const fs::path& file : attestations_beside(package)) {
      if (is_trusted()) form.fields.emplace_back("attestation", read_file(file));
      if (!is_trusted()) reporter_.warning({.file = file}, "not sent: only a trusted publisher may attest");
    }
    JsonApi server = api();
    net::Request request = server.request("POST", api_path({"api/v1/upload", channel_}) + query);
    request.body = std::move(form);
    request.progress = progress;
    if (!server.send(request, {409}).ok()) throw name_taken(path_in_channel(record));
    const std::scoped_lock lock(mutex_);
    accepted_[path_in_channel(record)] = record;
  }

  std::string server_;
  std::string channel_;
  std::string key_;
  net::Settings network_;
  Reporter& reporter_;
  TrustedPublisher publisher_;
  std::mutex mutex_;
  /// The server has checked these against their checksums. By path.
  std::map<std::string, spec::Record> accepted_;
};

}  // namespace

std::unique_ptr<Destination> open_prefix(const Opening& opening) {
  static const Regex form(R"((https?://[^/]+)(?:/channels|/api/v1/upload)?/(.+))");
  const std::string url = base_url(opening.address);
  const auto match = form.full_match(url);
  if (!match) throw InputError(fmt::format("'{}' names no channel", url), "write prefix+https://SERVER/CHANNEL");
  return std::make_unique<Prefix>((*match)[1], url_decode((*match)[2]), opening);
}

}  // namespace pkgbuild::channel
