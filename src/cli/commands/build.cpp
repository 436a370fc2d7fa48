#include <algorithm>

#include "pkgbuild/audit/build_audit.hpp"
#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/build/neighbours.hpp"
#include "pkgbuild/cli/build_flags.hpp"
#include "pkgbuild/cli/wheel_flags.hpp"
#include "pkgbuild/pack/conda.hpp"

namespace pkgbuild::cli {
namespace {

std::vector<archive::Format> parse_formats(const Strings& given) {
  std::vector<archive::Format> formats;
  for (const std::string& word : words(join(given, ","), ", ")) {
    const std::string name = word == "wheel" ? "whl" : std::string(trim(word, "."));
    const auto format = archive::package_format("package." + name);
    if (!format) throw InputError(fmt::format("unknown format '{}'", word), "the formats are tar.bz2, conda and wheel");
    if (!std::ranges::contains(formats, *format)) formats.push_back(*format);
  }
  return formats;
}

int exit_status(const std::vector<build::Result>& results) {
  int status = 0;
  for (const build::Result& result : results) {
    if (result.status != build::Result::Status::failed) continue;
    if (!result.bad_input) return 1;
    status = 2;
  }
  return status;
}

class Build final : public Command {
 public:
  void declare(Arguments& arguments) override {
    selection_.declare(arguments);
    arguments.option("--format,--package-format", formats_, "LIST",
                     "Of tar.bz2, conda and wheel (default: tar.bz2, or wheel for a Python project)");
    arguments.option("--compression-level", level_, "N", "The compressor's level");
    runner_.declare(arguments);
    arguments.option("-j,--jobs", jobs_, "N", "Files to compile at once (default: what cores and memory allow)");
    arguments.option("--parallel", parallel_, "N",
                     "Variants and recipes to work on at once (default: 2 to 4, by cores)");
    arguments.flag("--no-test", no_test_, "Do not run the packages' tests");
    arguments.flag("--skip-existing", skip_existing_,
                   "Skip what the output folder or a channel has under the same name");
    arguments.option("--waive", waivers_, "CHECK[:FILES]", "Let the audit pass despite this check");
    arguments.flag("--no-cache", no_cache_, "Neither use nor keep cached packages and compiler output");
    arguments.flag("--explain", explain_, "Say which input kept a cached package from being used");
    wheel_.declare(arguments);
  }

  int run(const Context& context) override {
    const build::Options options = options_for(context);
    const auto render = [&](const fs::path& recipe) { return selection_.for_recipe(recipe).plan(context, options); };
    const plan::Plan plan = with_neighbours(selection_.plan(context, options), render, options, context.reporter);
    const std::vector<build::Result> results = build::build(plan, options, context.reporter);
    Json all = Json::Array{};
    for (const build::Result& result : results) {
      all.push_back(to_json(result));
      for (const build::Artifact& artifact : result.artifacts) {
        if (!context.json) context.print(shown_path(artifact.file));
      }
    }
    if (context.json) context.print_json(all);
    return exit_status(results);
  }

 private:
  [[nodiscard]] build::Options options_for(const Context& context) const {
    build::Options options = runner_.options(context);
    options.formats = parse_formats(formats_);
    if (level_) {
      for (const auto format : options.formats.empty() ? std::vector{archive::Format::tar_bz2} : options.formats) {
        pack::check_level(format, *level_);
      }
      options.compression_level = static_cast<int>(*level_);
    }
    audit::validate_waivers(waivers_);
    options.waivers = waivers_;
    options.wheel = wheel_.options();
    options.jobs = static_cast<unsigned>(jobs_.value_or(0));
    options.parallel = static_cast<unsigned>(parallel_.value_or(std::clamp(machine_resources().cores + 1, 2U, 4U)));
    options.test = !no_test_;
    options.skip_existing = skip_existing_;
    options.no_cache = no_cache_;
    options.explain = explain_;
    options.selection = selection_.arguments();
    append(options.selection, runner_.arguments());
    return options;
  }

  Selection selection_;
  RunnerFlags runner_;
  WheelFlags wheel_;
  Strings formats_;
  Strings waivers_;
  std::optional<std::int64_t> level_;
  std::optional<std::int64_t> jobs_;
  std::optional<std::int64_t> parallel_;
  bool no_test_ = false;
  bool skip_existing_ = false;
  bool no_cache_ = false;
  bool explain_ = false;
};

const bool build_registered =
    register_command<Build>({.name = "build",
                             .summary = "Build, audit, pack and test recipes",
                             .example = "pkgbuild --cuda 12.6,13.0 --format tar.bz2,conda recipes/saxpy"});

}  // namespace
}  // namespace pkgbuild::cli
