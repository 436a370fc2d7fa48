#include "pkgbuild/cache/upkeep.hpp"
#include "pkgbuild/cli/command.hpp"

namespace pkgbuild::cli {
namespace {

class Cache final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.flag("--clean", clean_, "Remove all that is not in use");
    arguments.option("--max-size", max_size_, "SIZE", "Remove what was used longest ago, down to a size such as 20GB");
  }

  int run(const Context& context) override {
    const fs::path root = context.cache_folder();
    std::uint64_t freed = 0;
    if (clean_ || !max_size_.empty()) {
      const auto limit = parse_size(clean_ ? "0" : max_size_);
      if (!limit) throw InputError(fmt::format("--max-size is '{}', not a size such as 20GB", max_size_));
      freed = cache::trim(root, *limit);
      context.reporter.info("Freed " + human_size(freed));
    }
    Json kinds = Json::Object{};
    std::vector<Strings> rows{{"KIND", "SIZE"}};
    std::uint64_t total = 0;
    for (const auto& [kind, bytes] : cache::measure(root)) {
      kinds.set(kind, bytes);
      rows.push_back({kind, human_size(bytes)});
      total += bytes;
    }
    if (context.json) {
      context.print_json(Json::Object{{"folder", root.string()}, {"bytes", total}, {"freed", freed}, {"kinds", kinds}});
    } else {
      context.print_table(rows);
      context.print(fmt::format("{} in {}", human_size(total), root.string()));
    }
    return 0;
  }

 private:
  bool clean_ = false;
  std::string max_size_;
};

const bool cache_registered = register_command<Cache>(
    {.name = "cache", .summary = "Show the cache's size, or clean it", .example = "pkgbuild cache --max-size 20GB"});

}  // namespace
}  // namespace pkgbuild::cli
