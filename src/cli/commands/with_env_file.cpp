#include "base/environment_file.hpp"
#include "base/exec.hpp"
#include "pkgbuild/base/installation.hpp"
#include "pkgbuild/cli/command.hpp"

namespace pkgbuild::cli {
namespace {

/// What a crontab entry or a unit starts if it has an env file.
class WithEnvFile final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.option("FILE", file_, "FILE", "NAME=VALUE lines");
    arguments.option("ARGUMENT", arguments_, "ARGUMENT", "What pkgbuild is run with, after --");
  }

  int run(const Context& context) override {
    // `schedule` has given the warnings, and cron comes here several times an hour.
    Reporter silent;
    arguments_.insert(arguments_.begin(), own_executable());
    replace_process(arguments_, with_environment_file(context.environment, read_text(file_), file_, silent));
  }

 private:
  std::string file_;
  Strings arguments_;
};

const bool with_env_file_registered = register_command<WithEnvFile>({.name = std::string(environment_file_command)});

}  // namespace
}  // namespace pkgbuild::cli
