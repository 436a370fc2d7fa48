#include <algorithm>

#include "../refusal.hpp"
#include "../selection.hpp"
#include "json_api.hpp"
#include "opening.hpp"
#include "pkgbuild/base/escape.hpp"
#include "pkgbuild/base/ini.hpp"
#include "pkgbuild/base/regex.hpp"
#include "pkgbuild/net/url.hpp"
#include "pkgbuild/spec/wheel_name.hpp"
#include "spec/wheel_metadata.hpp"
#include "trusted_publishing.hpp"

namespace pkgbuild::channel {
namespace {

constexpr std::string_view credentials_hint = "TWINE_USERNAME, TWINE_PASSWORD and ~/.pypirc";

/// PyPI and TestPyPI take uploads at this path, and have rules that other indexes lack.
constexpr std::string_view warehouse_path = "/legacy/";

struct PythonIndex {
  std::string upload_url;
  std::string simple_url;
  net::Credentials credentials;
  bool is_warehouse = false;
};

net::Credentials find_credentials(const Opening& opening, const net::Url& url) {
  StringMap stored;
  for (const auto& [name, section] : read_ini(opening.access.home / ".pypirc")) {
    if (trim(value_or(section, "repository"), "/") == trim(opening.address, "/")) stored = section;
  }
  const auto first = [](const Strings& values) {
    const auto found = std::ranges::find_if_not(values, &std::string::empty);
    return found == values.end() ? "" : *found;
  };
  const std::string password = first({url.password, opening.token({"TWINE_PASSWORD"}), stored["password"]});
  if (password.empty()) return {};
  return {.user = first({url.user, opening.setting("username", {"TWINE_USERNAME"}), stored["username"], "__token__"}),
          .password = password};
}

PythonIndex find_index(const Opening& opening) {
  const std::string base = base_url(opening.address);
  net::Url url = net::Url::parse(opening.address);
  PythonIndex index{.upload_url = url.origin() + url.path,
                    .credentials = find_credentials(opening, url),
                    .is_warehouse = (base + "/").ends_with(warehouse_path)};
  index.simple_url = base + "/simple/";
  if (index.is_warehouse) {
    index.upload_url = base + "/";
    index.simple_url = replace_all(base.substr(0, base.rfind('/')), "://upload.", "://") + "/simple/";
  }
  if (const std::string chosen = opening.setting("index_url"); !chosen.empty()) {
    index.simple_url = base_url(chosen) + "/";
  }
  return index;
}

void check_warehouse_rules(const Package& package) {
  const spec::Record& record = package.record;
  if (record.version.contains('+')) {
    throw Failure(fmt::format("PyPI does not accept the local version in {}", record.version),
                  "build with --no-local-version, or publish to a folder, S3 or an index of your own");
  }
  const spec::WheelName wheel = spec::parse_wheel_name(record.file_name);
  if (!record.file_name.starts_with(wheel.name + "-")) {
    throw Failure("PyPI accepts a wheel only under its project's normalised name", "rename it to " + wheel.file_name());
  }
  const auto is_plain_linux = [](const std::string& tag) {
    return tag.starts_with("linux_") && !tag.starts_with("linux_armv");
  };
  if (std::ranges::any_of(split(wheel.platform, '.'), is_plain_linux)) {
    throw Failure("PyPI does not accept a plain linux platform tag", "build a manylinux wheel");
  }
  for (const std::string& requirement : record.depends) {
    if (requirement.substr(0, requirement.find(';')).contains('@')) {
      throw Failure(fmt::format("PyPI does not accept the dependency '{}'", redact(requirement)),
                    "depend on a name and version, not on a URL");
    }
  }
}

net::Form upload_form(const Package& package) {
  const StringMap plurals{{"classifier", "classifiers"}, {"project_url", "project_urls"}};
  net::Form form{.fields = {{":action", "file_upload"},
                            {"protocol_version", "1"},
                            {"filetype", "bdist_wheel"},
                            {"pyversion", spec::parse_wheel_name(package.record.file_name).python},
                            {"sha256_digest", package.record.sha256}},
                 .file_field = "content",
                 .file_name = package.record.file_name,
                 .file = package.path};
  for (const auto& [name, value] : spec::WheelMetadata::parse(package.metadata).normalized()) {
    const std::string field = replace_all(name, "-", "_");
    form.fields.emplace_back(value_or(plurals, field, field), value);
  }
  return form;
}

/// As the field `attestations` holds them (PEP 740); null if there are none.
Json attestations_of(const Package& package) {
  Json all;
  for (const fs::path& file : attestations_beside(package)) {
    if (file.extension() == ".attestation") all.push_back(Json::load(file));
  }
  return all;
}

/// The address of each link on a page of PEP 503, by its text.
StringMap links_on(const std::string& page) {
  static const Regex anchor(
      R"((?i)<a\s(?:[^>"']|"[^"]*"|'[^']*')*?\bhref=["']([^"']*)["'](?:[^>"']|"[^"]*"|'[^']*')*>([^<]*)</a>)");
  StringMap links;
  for (const Regex::Match& match : anchor.find_all(page)) links[std::string(trim(match[2]))] = match[1];
  return links;
}

class Pypi : public Destination {
 public:
  explicit Pypi(const Opening& opening)
      : index_(find_index(opening)),
        reporter_(opening.reporter),
        client_(opening.access.network, opening.reporter),
        publisher_(opening.access.environment, opening.access.network, opening.reporter) {}

  [[nodiscard]] std::string name() const override { return "pypi+" + index_.upload_url; }
  std::string channel_url(const std::string& /*label*/) override { return {}; }

  [[nodiscard]] bool lists_declarations() const override { return false; }

  void check(const Package& package, const Strings& labels) const override {
    if (!is_wheel(package.record)) throw InputError({.file = package.path}, "a Python index holds only wheels");
    if (labels != Strings{std::string(main_label)}) reject_labels();
    if (index_.is_warehouse) check_warehouse_rules(package);
    attestations_of(package);
  }

  Listing list(const Strings& names) override {
    Strings projects = names;
    if (names.empty() && index_.is_warehouse) {
      throw InputError("PyPI cannot be listed or pruned as a whole", "`pkgbuild list` takes the names of projects");
    }
    if (names.empty()) {
      for (const auto& [project, address] : links_on(readable(get_page("")))) projects.push_back(project);
    }
    Listing listing;
    for (const std::string& project : projects) {
      const net::Response page = get_page(project);
      if (page.status == 404 || page.headers.contains("location")) continue;
      for (StoredFile& file : wheels_on(readable(page))) listing.files.push_back(std::move(file));
    }
    return listing;
  }

  std::vector<StoredFile> find(const Package& package, const Strings& /*labels*/) override {
    const net::Response page = get_page(package.record.name);
    std::optional<StoredFile> shown;
    for (StoredFile& file : wheels_on(page.ok() ? page.body : "")) {
      if (file.record.file_name == package.record.file_name) shown = std::move(file);
    }
    if (shown && !(shown->record.sha256.empty() && shown->record.md5.empty())) return {*shown};

    const std::scoped_lock lock(mutex_);
    const auto answer = answers_.find(package.record.file_name);
    if (answer == answers_.end()) return shown ? std::vector{*shown} : std::vector<StoredFile>();
    // PyPI checks the digest in the form itself, and its pages lag behind.
    if (!index_.is_warehouse && !answer->second.sha256.empty()) {
      reporter_.warning({.file = package.path},
                        fmt::format("accepted, but not confirmed: {} shows no checksum for it", index_.simple_url));
    }
    return {{.record = answer->second, .labels = {std::string(main_label)}}};
  }

  void create(const Package& package, const Strings& /*labels*/, const net::Progress& progress) override {
    if (!post(package, progress)) throw name_taken(package.record.file_name);
  }

  /// Only a server that overwrites can do this. Deleting first could not be undone on PyPI.
  void replace(const Package& package, const StoredFile& /*old*/, const net::Progress& progress) override {
    if (index_.is_warehouse || !post(package, progress)) {
      throw Failure(fmt::format("{} does not let a file be replaced", name()), "raise the version or the build tag");
    }
  }

  void add_label(const StoredFile& /*file*/, const std::string& /*label*/) override { reject_labels(); }

  void remove(const std::vector<StoredFile>& /*files*/, const Strings& /*labels*/) override {
    throw InputError("a Python index has no way to delete one file", "use the index's own pages or tools");
  }

  void download(const StoredFile& file, const fs::path& path) override {
    const std::string link = value_or(links_on(readable(get_page(file.record.name))), file.record.file_name);
    const net::Request request = request_for(
        net::resolve_url(page_url(file.record.name), replace_all(link.substr(0, link.find('#')), "&amp;", "&")));
    JsonApi server("", {}, std::string(credentials_hint), client_.settings(), reporter_);
    if (link.empty() || !server.save(request, path)) Destination::download(file, path);
  }

 private:
  [[noreturn]] static void reject_labels() { throw InputError("a Python index has no labels"); }

  static std::string readable(const net::Response& page) {
    if (!page.ok()) throw_refusal(page, credentials_hint);
    return page.body;
  }

  static std::vector<StoredFile> wheels_on(const std::string& page) {
    std::vector<StoredFile> files;
    for (const auto& [text, address] : links_on(page)) {
      if (!spec::try_parse_wheel_name(text)) continue;
      StoredFile file{.record = record_of_wheel(text), .labels = {std::string(main_label)}};
      const Strings fragment = split(address.substr(address.rfind('#') + 1), '=');
      if (fragment.size() == 2 && fragment[0] == "sha256") file.record.sha256 = fragment[1];
      if (fragment.size() == 2 && fragment[0] == "md5") file.record.md5 = fragment[1];
      files.push_back(std::move(file));
    }
    return files;
  }

  [[nodiscard]] std::string page_url(const std::string& project) const {
    return index_.simple_url + (project.empty() ? "" : url_encode(spec::normalize_project_name(project)) + "/");
  }

  [[nodiscard]] net::Request request_for(const std::string& url) const {
    const bool is_ours = net::Url::parse(url).origin() == net::Url::parse(index_.upload_url).origin();
    return {.url = url, .credentials = is_ours ? index_.credentials : net::Credentials{}};
  }

  /// A private index redirects to a public one for a project that it lacks, so redirects are not followed.
  net::Response get_page(const std::string& project) {
    net::Request request = request_for(page_url(project));
    request.headers["Accept"] = "text/html";
    request.follow_redirects = false;
    return client_.send_retrying(request);
  }

  /// Empty if the user gave a password, this is no CI job, or the index has no trusted publishing.
  std::string minted_token() {
    if (!index_.credentials.password.empty() || !publisher_.is_in_job()) return "";
    const std::string service = net::Url::parse(index_.upload_url).origin() + "/_/oidc/";
    const net::Response offer = client_.send_retrying({.url = service + "audience", .follow_redirects = false});
    if (!index_.is_warehouse && !(offer.ok() && offer.body.contains("\"audience\""))) return "";
    if (offer.status == 404) return "";
    if (!offer.ok()) throw_refusal(offer, credentials_hint);
    std::string token;
    read_reply("reply in trusted publishing", [&] {
      const std::string audience = json_reply(offer)["audience"].string();
      token = Json::parse(publisher_.mint(service + "mint-token", audience), "reply")["token"].string();
    });
    return token;
  }

  /// False if the name is taken.
  bool post(const Package& package, const net::Progress& progress) {
    const std::string token = minted_token();
    net::Form form = upload_form(package);
    if (const Json attestations = attestations_of(package); !attestations.is_null() && token.empty()) {
      reporter_.warning({.file = package.path}, "its attestations are not sent: only a trusted publisher may attest");
    } else if (!attestations.is_null()) {
      form.fields.emplace_back("attestations", attestations.dump());
    }
    const net::Credentials minted{.user = "__token__", .password = token};
    const net::Response response = client_.send({.method = "POST",
                                                 .url = index_.upload_url,
                                                 .credentials = token.empty() ? index_.credentials : minted,
                                                 .body = std::move(form),
                                                 .progress = progress});
    const bool taken =
        response.status == 409 || (response.status == 400 && lower(net::describe(response)).contains("already exist"));
    // It was damaged on the way.
    if (response.status == 400 && response.body.contains("digest supplied does not match"))
      throw net::TransientError(net::describe(response));
    if (!response.ok() && !taken) throw_refusal(response, credentials_hint);
    const std::scoped_lock lock(mutex_);
    answers_[package.record.file_name] = taken ? with_checksums(package.record, {}) : package.record;
    return !taken;
  }

  PythonIndex index_;
  Reporter& reporter_;
  net::Client client_;
  TrustedPublisher publisher_;
  std::mutex mutex_;
  /// What the server's answers to uploads told, for files that its pages do not show.
  std::map<std::string, spec::Record> answers_;
};

}  // namespace

std::unique_ptr<Destination> open_pypi(const Opening& opening) {
  return std::make_unique<Pypi>(opening);
}

}  // namespace pkgbuild::channel
