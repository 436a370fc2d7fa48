#include "git_command.hpp"

#include "pkgbuild/base/escape.hpp"
#include "pkgbuild/base/installation.hpp"
#include "pkgbuild/net/url.hpp"

namespace pkgbuild::source {
namespace {

/// The .git of a submodule or linked work tree is a file that names the folder.
fs::path git_folder(const fs::path& repository) {
  constexpr std::string_view label = "gitdir: ";
  if (!fs::is_regular_file(repository)) return repository;
  const auto text = read_file(repository);
  return text.starts_with(label) ? repository.parent_path() / trim(text.substr(label.size()), "\r\n") : repository;
}

}  // namespace

Command git_command(const fs::path& repository, const Strings& arguments) {
  Command command{.arguments = {helper_program("git")}};
  // Without collection a reader needs no lock; with whole packs only, a killed fetch leaves no commit without its tree.
  for (const char* setting : {"core.hooksPath=/dev/null", "core.fsmonitor=false", "gc.auto=0", "maintenance.auto=false",
                              "fetch.unpackLimit=1", "submodule.recurse=false"}) {
    append(command.arguments, {"-c", setting});
  }
  append(command.arguments, arguments);
  const auto folder = git_folder(fs::absolute(repository));
  command.extra_environment = {{"GIT_DIR", folder.string()}, {"GIT_INDEX_FILE", (folder / "index").string()},
                               {"GIT_TERMINAL_PROMPT", "0"}, {"GIT_OPTIONAL_LOCKS", "0"},
                               {"GIT_LFS_SKIP_SMUDGE", "1"}, {"LC_ALL", "C"}};
  return command;
}

Command work_tree_command(const fs::path& top, const Strings& arguments) {
  auto command = git_command(top / ".git", arguments);
  command.folder = top;
  command.extra_environment["GIT_WORK_TREE"] = fs::absolute(top).string();
  return command;
}

Command isolated_command(const fs::path& top, const Strings& arguments) {
  Strings all = {"-c", "core.attributesFile=/dev/null"};
  append(all, arguments);
  auto command = work_tree_command(top, all);
  command.extra_environment.insert({{"GIT_CONFIG_GLOBAL", "/dev/null"},
                                    {"GIT_CONFIG_NOSYSTEM", "1"},
                                    {"GIT_CONFIG_COUNT", "0"},
                                    {"GIT_ATTR_NOSYSTEM", "1"}});
  return command;
}

Strings git_records(const Command& command, std::string_view action) {
  auto records = split(output_of(command, action), '\0');
  std::erase(records, "");
  return records;
}

Command with_network(Command command, const std::string& url, const net::Settings& settings) {
  auto& variables = command.extra_environment;
  if (!settings.verify_tls) variables["GIT_SSL_NO_VERIFY"] = "1";
  if (!settings.ca_file.empty()) {
    variables[fs::is_directory(settings.ca_file) ? "GIT_SSL_CAPATH" : "GIT_SSL_CAINFO"] = settings.ca_file;
  }
  if (!settings.no_proxy.empty()) variables["no_proxy"] = settings.no_proxy;
  for (const auto& [scheme, proxy] : settings.proxies) {
    if (!scheme.contains(':')) variables[scheme + "_proxy"] = proxy;
  }
  if (!url.starts_with("http://") && !url.starts_with("https://")) return command;
  const net::Url parts = net::Url::parse(url);
  if (const auto own = settings.proxies.find(parts.scheme + "://" + parts.host); own != settings.proxies.end())
    variables[parts.scheme + "_proxy"] = own->second;
  return command;
}

std::optional<std::string> ask_git(const fs::path& repository, const Strings& arguments) {
  const auto result = run(git_command(repository, arguments));
  if (!result.ok()) return std::nullopt;
  return std::string(trim(result.output));
}

std::optional<fs::path> local_path(std::string_view url) {
  constexpr std::string_view scheme = "file://";
  if (url.starts_with('/')) return url;
  if (url.starts_with(scheme)) return url_decode(url.substr(scheme.size()));
  return std::nullopt;
}

}  // namespace pkgbuild::source
