#include "pkgbuild/build/inspect.hpp"
#include "pkgbuild/cli/build_flags.hpp"
#include "pkgbuild/cli/wheel_flags.hpp"

namespace pkgbuild::cli {
namespace {

class Debug final : public Command {
 public:
  void declare(Arguments& arguments) override {
    selection_.declare(arguments);
    arguments.option("--output-id", output_id_, "PATTERN",
                     "Which of several builds, by NAME-VERSION-BUILD; * is a wildcard");
    runner_.declare(arguments);
    wheel_.declare_indexes(arguments);
  }

  int run(const Context& context) override {
    build::Options options = runner_.options(context);
    options.wheel = wheel_.options();
    const plan::Plan plan = selection_.plan(context, options);
    Strings ids;
    std::vector<const recipe::Job*> chosen;
    for (const plan::Node& node : plan) {
      ids.push_back(build::title_of(node.job));
      if (output_id_.empty() || wildcard_match(output_id_, ids.back())) chosen.push_back(&node.job);
    }
    if (chosen.size() != 1) {
      throw InputError(fmt::format("{} builds are selected, and a shell needs one", chosen.size()),
                       ids.empty() ? "" : "pick one with --output-id: " + join(ids, ", "));
    }
    return build::open_shell(*chosen.front(), options, context.reporter);
  }

 private:
  Selection selection_;
  RunnerFlags runner_;
  WheelFlags wheel_;
  std::string output_id_;
};

const bool debug_registered = register_command<Debug>({.name = "debug",
                                                       .summary = "Open a shell in a build's own environment",
                                                       .example = "pkgbuild debug --cuda 12.6 recipes/saxpy"});

}  // namespace
}  // namespace pkgbuild::cli
