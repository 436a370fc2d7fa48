#include "pkgbuild/build/rebuild.hpp"

#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/cli/build_flags.hpp"
#include "pkgbuild/cli/wheel_flags.hpp"

namespace pkgbuild::cli {
namespace {

class Rebuild final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.option("PACKAGE", package_, "PACKAGE", "A conda package or wheel that pkgbuild built");
    arguments.option("--recipe", recipe_, "RECIPE", "The recipe or project (default: the one in the package)");
    runner_.declare(arguments);
    wheel_.declare_indexes(arguments);
  }

  int run(const Context& context) override {
    build::Options options = runner_.options(context);
    options.wheel = wheel_.options();
    const build::Rebuilt rebuilt = build::rebuild(
        {.package = package_, .recipe = recipe_, .config_folders = config_folders(context)}, options, context.reporter);
    Json differences = Json::Array{};
    std::string text = fmt::format("{}: the same bytes, sha256 {}", package_, rebuilt.sha256);
    if (!rebuilt.identical) text = fmt::format("{} differs from {}", package_, shown_path(rebuilt.file));
    if (!rebuilt.identical && rebuilt.differences.empty()) text += "\n  the files agree, but the archives do not";
    for (const auto& [path, what] : rebuilt.differences) {
      differences.push_back(StringMap{{"path", path}, {"what", what}});
      text += fmt::format("\n  {} {}", path, what);
    }
    if (context.json) {
      context.print_json(Json::Object{{"file", package_},
                                      {"identical", rebuilt.identical},
                                      {"sha256", rebuilt.sha256},
                                      {"differences", differences},
                                      {"rebuilt", rebuilt.identical ? Json() : Json(rebuilt.file.string())}});
    } else {
      context.print(text);
    }
    return rebuilt.identical ? 0 : 1;
  }

 private:
  std::string package_;
  std::string recipe_;
  RunnerFlags runner_;
  WheelFlags wheel_;
};

const bool rebuild_registered =
    register_command<Rebuild>({.name = "rebuild",
                               .summary = "Build a package again from its lock, and compare the bytes",
                               .example = "pkgbuild rebuild dist/linux-64/saxpy-1.0.0-cuda126_h7e06197_0.tar.bz2"});

}  // namespace
}  // namespace pkgbuild::cli
