#include "pkgbuild/channel/promote.hpp"

#include "../destination_flags.hpp"
#include "pkgbuild/cli/network_settings.hpp"

namespace pkgbuild::cli {
namespace {

class Promote : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.option("PACKAGE", selectors_, "PACKAGE", "NAME, NAME/VERSION or a file name; wildcards work");
    destination_.declare(arguments);
    arguments.option("--from-label,--from", options_.from, "LABEL", "The label that the files have (default: main)");
    arguments.option("--to-label,-l,--label", options_.to, "LABEL", "The label that they get (default: main)");
    arguments.flag("--copy", options_.copy, "Leave the old label on the files");
    arguments.flag("--dry-run", options_.dry_run, "Show the files, and change nothing");
  }

  int run(const Context& context) override {
    for (std::string* label : {&options_.from, &options_.to}) {
      if (label->empty()) *label = channel::main_label;
    }
    options_.network = network_settings(context);
    const auto files = channel::promote(*destination_.open(context), selectors_, options_, context.reporter);
    print_files(context, files);
    context.reporter.info(fmt::format("{} {} from {} to {}", options_.dry_run ? "Would promote" : "Promoted",
                                      count_of(files.size(), "file"), options_.from, options_.to));
    return 0;
  }

 private:
  Strings selectors_;
  DestinationFlags destination_;
  channel::PromoteOptions options_;
};

const bool promote_registered =
    register_command<Promote>({.name = "promote",
                               .summary = "Move published files from one label to another",
                               .example = "pkgbuild promote --to ./channel --from-label rc --to-label main saxpy/1.0"});

}  // namespace
}  // namespace pkgbuild::cli
