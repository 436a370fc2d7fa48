#include "pkgbuild/build/inspect.hpp"
#include "pkgbuild/cli/build_flags.hpp"

namespace pkgbuild::cli {
namespace {

class Test final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.option("PACKAGE", packages_, "PACKAGE...", "Conda packages, whichever tool built them");
    runner_.declare(arguments);
  }

  int run(const Context& context) override {
    const build::Options options = runner_.options(context);
    Json all = Json::Array{};
    int status = 0;
    for (const std::string& package : packages_) {
      Json result = Json::Object{{"file", package}};
      try {
        const build::TestReport report =
            build::test_package(package, options, config_folders(context), context.reporter);
        for (const std::string& line : report.skipped) context.reporter.info("  skipped: " + line);
        result.set("passed", true).set("tests_run", report.run).set("skipped_tests", report.skipped);
        const std::string skipped = report.skipped.empty() ? "" : fmt::format(", {} skipped", report.skipped.size());
        if (!context.json)
          context.print(fmt::format("{}: {} passed{}", package, count_of(report.run, "test"), skipped));
      } catch (const Failure& error) {
        context.reporter.error(describe(error));
        result.set("passed", false).set("error", describe(error));
        status = 1;
      }
      all.push_back(std::move(result));
    }
    if (context.json) context.print_json(all);
    return status;
  }

 private:
  Strings packages_;
  RunnerFlags runner_;
};

const bool test_registered = register_command<Test>({.name = "test",
                                                     .summary = "Run the tests that a package carries",
                                                     .example = "pkgbuild test --gpus dist/linux-64/saxpy-*.tar.bz2"});

}  // namespace
}  // namespace pkgbuild::cli
