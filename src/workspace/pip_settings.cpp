#include "pip_settings.hpp"

#include "pkgbuild/base/escape.hpp"
#include "pkgbuild/base/ini.hpp"

namespace pkgbuild::workspace {
namespace {

const Strings list_keys = {"extra-index-url", "find-links", "trusted-host", "constraint", "no-binary", "only-binary"};
const Strings single_keys = {"index-url", "no-index", "pre", "cert", "client-cert", "proxy", "timeout", "retries"};
const Strings path_keys = {"index-url", "extra-index-url", "find-links", "constraint", "cert", "client-cert"};

void set(PipSettings& settings, std::string_view spelled_key, std::string_view value) {
  std::string key = replace_all(lower(trim(spelled_key, " \t-")), "_", "-");
  if (key == "default-timeout") key = "timeout";
  if (trim(value).empty()) return;
  if (contains(list_keys, key)) settings[key] = words(value);
  if (contains(single_keys, key)) settings[key] = {std::string(trim(value))};
}

std::vector<fs::path> config_files(const Environment& environment) {
  const std::string named = value_or(environment, "PIP_CONFIG_FILE");
  if (named == "/dev/null") return {};
  std::vector<fs::path> files;
  for (const fs::path folder : words(value_or(environment, "XDG_CONFIG_DIRS", "/etc/xdg"), ":")) {
    files.push_back(folder / "pip/pip.conf");
  }
  files.emplace_back("/etc/pip.conf");
  if (const fs::path home = value_or(environment, "HOME"); !home.empty() && !fs::exists(named)) {
    files.push_back(home / ".pip/pip.conf");
    files.push_back(fs::path(value_or(environment, "XDG_CONFIG_HOME", (home / ".config").string())) / "pip/pip.conf");
  }
  files.emplace_back(named);
  return files;
}

}  // namespace

PipSettings read_pip_settings(const Environment& environment, const PipIndexes& indexes, const net::Settings& network) {
  PipSettings settings;
  set(settings, "cert", network.ca_file.string());

  std::vector<Ini> files;
  for (const fs::path& file : config_files(environment)) {
    if (fs::is_regular_file(file)) files.push_back(read_ini(file));
  }
  for (const char* section : {"global", "install"}) {
    for (Ini& file : files) {
      for (const auto& [key, value] : file[section]) set(settings, key, value);
    }
  }
  for (const auto& [name, value] : environment) {
    if (name.starts_with("PIP_")) set(settings, name.substr(4), value);
  }

  set(settings, "index-url", indexes.index_url);
  append(settings["extra-index-url"], indexes.extra_index_urls);
  append(settings["find-links"], indexes.find_links);
  if (indexes.pre) set(settings, "pre", "true");
  std::erase_if(settings, [](const auto& setting) { return setting.second.empty(); });
  return settings;
}

std::optional<fs::path> local_path(std::string_view key, std::string_view value) {
  if (!contains(path_keys, key)) return std::nullopt;
  if (value.starts_with("file://")) return url_decode(value.substr(7));
  if (value.contains("://")) return std::nullopt;
  return fs::absolute(value).lexically_normal();
}

std::string pip_config_text(const PipSettings& settings) {
  std::string text = "[global]\n";
  for (const auto& [key, values] : settings) text += fmt::format("{} = {}\n", key, fmt::join(values, "\n  "));
  return text;
}

}  // namespace pkgbuild::workspace
