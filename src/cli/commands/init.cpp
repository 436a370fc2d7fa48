#include "pkgbuild/base/escape.hpp"
#include "pkgbuild/cli/command.hpp"
#include "pkgbuild/recipe/scaffold.hpp"

namespace pkgbuild::cli {
namespace {

class Init : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.option("FOLDER", folder_, "[FOLDER]", "A CMake or Python project, or a new folder (default: this one)");
    arguments.option("--name", options_.name, "NAME", "The package's name (default: the project's, or the folder's)");
    arguments.option("--version", options_.version, "VERSION", "Its version (default: the project's, or 0.1.0)");
    arguments.flag("--recipe-yaml", recipe_yaml_, "Write recipe.yaml instead of meta.yaml");
  }

  int run(const Context& context) override {
    if (recipe_yaml_) options_.format = recipe::Format::recipe_yaml;
    const auto written = recipe::scaffold(folder_, options_);
    const Strings files(written.begin(), written.end());
    if (context.json) {
      context.print_json(Json::Object{{"recipe", files.front()}, {"files", files}});
      return 0;
    }
    for (const auto& file : files) context.print(file);
    context.reporter.info("Build it with: pkgbuild --cuda 12.6 " + shell_quote(files.front()));
    return 0;
  }

 private:
  std::string folder_ = ".";
  bool recipe_yaml_ = false;
  recipe::ScaffoldOptions options_;
};

const bool init_registered =
    register_command<Init>({.name = "init", .summary = "Start a recipe", .example = "pkgbuild init mylib"});

}  // namespace
}  // namespace pkgbuild::cli
