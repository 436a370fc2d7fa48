#include "pkgbuild/base/installation.hpp"
#include "pkgbuild/cli/command.hpp"

namespace pkgbuild::cli {
namespace {

class Completion final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.option("SHELL", shell_, "bash|fish|zsh", "bash, fish or zsh");
  }

  int run(const Context& context) override {
    const std::string script = read_file(data_folder() / "share/completion" / ("pkgbuild." + shell_));
    context.json ? context.print_json(Json::Object{{"script", script}}) : context.print(trim(script));
    return 0;
  }

 private:
  std::string shell_;
};

const bool completion_registered =
    register_command<Completion>({.name = "completion",
                                  .summary = "Print the script that completes pkgbuild's words in a shell",
                                  .example = "pkgbuild completion fish > ~/.config/fish/completions/pkgbuild.fish"});

}  // namespace
}  // namespace pkgbuild::cli
