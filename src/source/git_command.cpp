#include "git_command.hpp"

#include "pkgbuild/base/escape.hpp"
#include "pkgbuild/base/installation.hpp"

namespace pkgbuild::source {

Command git_command(const fs::path& repository, const Strings& arguments) {
  Command command{.arguments = {helper_program("git")}};
  // Without collection a reader needs no lock; with whole packs only, a killed fetch leaves no commit without its tree.
  for (const char* setting : {"core.hooksPath=/dev/null", "core.autocrlf=false", "core.fsmonitor=false", "gc.auto=0",
                              "maintenance.auto=false", "fetch.unpackLimit=1", "submodule.recurse=false"}) {
    append(command.arguments, {"-c", setting});
  }
  append(command.arguments, arguments);
  const auto folder = fs::absolute(repository);
  command.extra_environment = {{"GIT_DIR", folder.string()}, {"GIT_INDEX_FILE", (folder / "index").string()},
                               {"GIT_TERMINAL_PROMPT", "0"}, {"GIT_OPTIONAL_LOCKS", "0"},
                               {"GIT_LFS_SKIP_SMUDGE", "1"}, {"LC_ALL", "C"}};
  return command;
}

Command with_network(Command command, const net::Settings& settings) {
  auto& variables = command.extra_environment;
  if (!settings.verify_tls) variables["GIT_SSL_NO_VERIFY"] = "1";
  if (!settings.ca_file.empty()) variables["GIT_SSL_CAINFO"] = settings.ca_file.string();
  if (!settings.no_proxy.empty()) variables["no_proxy"] = settings.no_proxy;
  for (const auto& [scheme, proxy] : settings.proxies) variables[scheme + "_proxy"] = proxy;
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
