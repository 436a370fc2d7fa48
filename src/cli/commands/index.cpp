#include "pkgbuild/channel/local.hpp"
#include "pkgbuild/cli/command.hpp"

namespace pkgbuild::cli {
namespace {

class Index : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.option("DIR", folder_, "DIR", "A channel's folder, or a folder of wheels");
  }

  int run(const Context& context) override {
    const channel::IndexSummary summary = channel::index_folder(folder_, context.reporter);
    Json listed = Json::Object{};
    for (const auto& [folder, count] : summary.listed) {
      listed.set(folder, count);
      if (!context.json) context.print(fmt::format("{}: {}", folder, count_of(count, "file")));
    }
    if (context.json) context.print_json(Json::Object{{"listed", listed}, {"left_out", summary.left_out}});
    return 0;
  }

 private:
  std::string folder_;
};

const bool index_registered = register_command<Index>(
    {.name = "index", .summary = "Write a folder's conda and wheel indexes", .example = "pkgbuild index dist"});

}  // namespace
}  // namespace pkgbuild::cli
