#include "registry.hpp"

namespace pkgbuild::cli {
namespace {

std::map<std::string, Registration>& registry() {
  static std::map<std::string, Registration> commands;
  return commands;
}

}  // namespace

bool add_command(CommandInfo info, std::function<std::unique_ptr<Command>()> create) {
  const std::string name = info.name;
  return registry().emplace(name, Registration{std::move(info), std::move(create)}).second;
}

const std::map<std::string, Registration>& registered_commands() {
  return registry();
}

const Registration& default_command() {
  return registry().at("build");
}

const Registration* take_command_name(Strings& arguments) {
  for (std::ptrdiff_t count = std::min<std::ptrdiff_t>(2, std::ssize(arguments)); count > 0; --count) {
    const auto found = registry().find(join({arguments.begin(), arguments.begin() + count}, " "));
    if (found == registry().end()) continue;
    arguments.erase(arguments.begin(), arguments.begin() + count);
    return &found->second;
  }
  return nullptr;
}

void CommonFlags::declare(Arguments& arguments) {
  arguments.flag("--json", json, "Print the result as JSON");
  arguments.flag("-v,--verbose", verbose, "Show everything, the scripts' output too");
  arguments.flag("-q,--quiet", quiet, "Show only warnings and errors");
}

}  // namespace pkgbuild::cli
