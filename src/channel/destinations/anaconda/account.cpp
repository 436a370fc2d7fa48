#include "account.hpp"

#include <algorithm>

#include "pkgbuild/base/escape.hpp"
#include "pkgbuild/base/regex.hpp"

namespace pkgbuild::channel::anaconda {
namespace {

constexpr std::string_view default_api_url = "https://api.anaconda.org";

/// The client's settings by key; where two files or a site set one, the later.
using ClientSettings = std::map<std::string, yaml::Node, std::less<>>;

fs::path client_folder(const Opening& opening) {
  const fs::path own = opening.variable({"BINSTAR_CONFIG_DIR"});
  return own.empty() ? opening.place("XDG_CONFIG_HOME", ".config") / "binstar" : own / "data";
}

std::vector<fs::path> config_files(const Opening& opening) {
  std::vector<fs::path> folders{"/etc/anaconda-client", client_folder(opening),
                                opening.access.home / ".continuum/anaconda-client"};
  if (const fs::path root = opening.variable({"CONDA_ROOT"}); !root.empty()) {
    folders.insert(folders.begin() + 1, root / "etc/anaconda-client");
  }
  if (const fs::path prefix = opening.variable({"CONDA_PREFIX"}); !prefix.empty()) {
    folders.push_back(prefix / "etc/anaconda-client");
  }
  std::vector<fs::path> files;
  for (const fs::path& folder : folders) {
    const auto before = std::ssize(files);
    std::error_code missing;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, missing)) {
      if (entry.path().extension() == ".yaml" || entry.path().extension() == ".yml") files.push_back(entry.path());
    }
    std::sort(files.begin() + before, files.end());
  }
  return files;
}

ClientSettings read_client_settings(const Opening& opening) {
  ClientSettings settings;
  std::map<std::string, ClientSettings> sites{{"anaconda", {}}, {"binstar", {}}};
  for (const fs::path& file : config_files(opening)) {
    const yaml::Node config = yaml::load(file, {.last_duplicate_wins = true});
    for (const yaml::Entry& entry : config.entries()) settings[entry.key] = entry.value;
    const yaml::Node listed = config["sites"];
    for (const yaml::Entry& site : listed.entries()) {
      for (const yaml::Entry& entry : site.value.entries()) sites[site.key][entry.key] = entry.value;
    }
  }
  const std::string site = opening.access.site.empty() ? settings["default_site"].text_or("") : opening.access.site;
  if (site.empty()) return settings;
  if (!sites.contains(site)) throw InputError(fmt::format("anaconda-client's settings have no site '{}'", site));
  for (const auto& [key, value] : sites[site]) settings[key] = value;
  return settings;
}

std::string stored_token(const Opening& opening, const std::string& url) {
  const fs::path own = opening.variable({"BINSTAR_CONFIG_DIR"});
  const fs::path older = (own.empty() ? opening.access.home / ".continuum/anaconda-client" : own / "data") / "tokens";
  for (const fs::path& folder : {client_folder(opening), older}) {
    for (const std::string& spelling : {url, url + "/"}) {
      const fs::path file = folder / (url_encode(spelling) + ".token");
      std::string token = fs::is_regular_file(file) ? std::string(trim(read_text(file))) : "";
      if (!token.empty()) return token;
    }
  }
  return {};
}

std::string find_token(const Opening& opening, const std::string& url) {
  const std::string& given = opening.access.token;
  std::error_code too_long;
  if (!given.empty()) return fs::is_regular_file(given, too_long) ? std::string(trim(read_text(given))) : given;
  const std::string token = opening.token({"BINSTAR_API_TOKEN", "ANACONDA_API_TOKEN"});
  return token.empty() ? stored_token(opening, url) : token;
}

void apply_ssl_verify(const yaml::Node& node, net::Settings& network) {
  const std::string word = lower(node.text_or("true"));
  if (contains({"false", "no", "off"}, word)) {
    network.verify_tls = false;
  } else if (!contains({"true", "yes", "on"}, word)) {
    network.ca_file = node.text();
  }
}

}  // namespace

Account find_account(const Opening& opening) {
  static const Regex owner_form(R"((\w[\w.-]*)?)");
  ClientSettings client = read_client_settings(opening);
  std::string url = opening.setting("api_url", {"ANACONDA_API_URL"});
  if (url.empty()) url = client["url"].text_or(default_api_url);

  Account account{.api_url = base_url(url.contains("://") ? url : "https://" + url),
                  .owner = opening.address.empty() ? client["upload_user"].text_or("") : opening.address,
                  .private_packages = opening.access.private_packages || opening.settings["private"].boolean_or(false),
                  .network = opening.access.network};
  account.token = find_token(opening, account.api_url);
  apply_ssl_verify(client["ssl_verify"].is_null() ? client["verify_ssl"] : client["ssl_verify"], account.network);
  if (!owner_form.full_match(account.owner)) {
    throw InputError(fmt::format("'{}' cannot be an owner on anaconda.org", redact(account.owner)),
                     "write anaconda:OWNER; a label goes in --label, and another server in ANACONDA_API_URL");
  }
  if (account.owner.empty() && account.token.empty()) {
    throw InputError("there is no destination, and no token for anaconda.org",
                     "give --to DEST, or set ANACONDA_API_TOKEN");
  }
  return account;
}

}  // namespace pkgbuild::channel::anaconda
