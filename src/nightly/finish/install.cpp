#include "../packages.hpp"
#include "pkgbuild/base/escape.hpp"
#include "publish.hpp"

namespace pkgbuild::nightly {
namespace {

/// Empty if it is not known.
std::string channel_of(const Workspace& workspace, const Destination& destination, const std::string& label) {
  try {
    return workspace.open(destination)->channel_url(label);
  } catch (const std::runtime_error& error) {
    workspace.reporter.detail(describe(error));
    return "";
  }
}

Strings pip_command(const spec::Record& wheel, const std::string& channel) {
  Strings command = {"pip", "install", fmt::format("{}=={}", wheel.name, wheel.version)};
  if (channel.starts_with("file:")) {
    const std::size_t plus = wheel.version.find('+');
    const std::string index = plus == std::string::npos ? "simple" : wheel.version.substr(plus + 1);
    append(command, {"--extra-index-url", fmt::format("{}/wheels/{}/", channel, index)});
  }
  return command;
}

Strings command_for(const Workspace& workspace, const CellResult& result, const Package& package) {
  const Publishing& publish = workspace.plan.cell(result.id).settings.publish;
  const std::vector<Destination>& destinations = destinations_for(package, publish);
  const bool published = !destinations.empty() && result.withheld.empty() && result.publish_error.empty();
  const std::string channel = published ? channel_of(workspace, destinations.front(), publish.label)
                                        : workspace.store.packages_folder(result.built_in, result.id).string();
  if (is_wheel(package)) {
    return published ? pip_command(record_of(package), channel)
                     : Strings{"pip", "install", workspace.store.root() / package.file};
  }
  Strings command = {"conda", "install"};
  if (!channel.empty()) append(command, {"-c", channel});
  command.push_back(fmt::format("{}={}={}", package.name, package.version, package.build));
  return command;
}

}  // namespace

Strings install_commands(const Workspace& workspace, const CellResult& result) {
  Strings commands;
  for (const Package& package : result.packages) {
    const std::string command = redact(shell_join(command_for(workspace, result, package)));
    if (!contains(commands, command)) commands.push_back(command);
  }
  return commands;
}

}  // namespace pkgbuild::nightly
