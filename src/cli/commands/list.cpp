#include "pkgbuild/channel/list.hpp"

#include "../destination_flags.hpp"

namespace pkgbuild::cli {
namespace {

class List : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.option("PACKAGE", selectors_, "[PACKAGE]", "NAME, NAME/VERSION or a file name; wildcards work");
    destination_.declare(arguments);
    arguments.option("-l,--label", label_, "LABEL", "Only this label (default: all)");
  }

  int run(const Context& context) override {
    const auto destination = destination_.open(context);
    channel::Listing listing = channel::list_selected(*destination, selectors_);
    std::erase_if(listing.files,
                  [&](const channel::StoredFile& file) { return !label_.empty() && !contains(file.labels, label_); });
    for (const std::string& problem : listing.problems) context.reporter.warning({}, "not listed: " + problem);
    print_files(context, listing.files);
    if (listing.files.empty()) context.reporter.info(fmt::format("No files found in {}", destination->name()));
    return 0;
  }

 private:
  Strings selectors_;
  DestinationFlags destination_;
  std::string label_;
};

const bool list_registered = register_command<List>(
    {.name = "list", .summary = "List the files of a destination", .example = "pkgbuild list --to ./channel saxpy"});

}  // namespace
}  // namespace pkgbuild::cli
