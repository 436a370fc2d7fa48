#include <algorithm>
#include <array>

#include "../diagnosis.hpp"
#include "../toolkit_flags.hpp"
#include "pkgbuild/base/installation.hpp"

namespace pkgbuild::cli {
namespace {

std::string_view status_word(const Diagnosis& diagnosis) {
  constexpr std::array<std::string_view, 3> names = {"ok", "note", "missing"};
  return names.at(std::to_underlying(diagnosis.status));
}

void print_diagnosis(const Context& context, const Diagnosis& diagnosis) {
  const std::string head = fmt::format("{:<9}{:<12}", status_word(diagnosis), diagnosis.name);
  const std::string text = diagnosis.advice.empty() ? diagnosis.found : diagnosis.found + "\n" + diagnosis.advice;
  context.print(head + replace_all(text, "\n", "\n" + std::string(head.size(), ' ')));
}

class Doctor final : public Command {
 public:
  void declare(Arguments& arguments) override {
    toolkit_.declare(arguments, "Also look for this toolkit, in the channels or as an image");
    arguments.option("-c,--channel", channels_.names, "CHANNEL", "Search this channel before those of .condarc");
    arguments.flag("--override-channels", channels_.override_defaults, "Search only the channels of -c");
  }

  int run(const Context& context) override {
    const std::vector<Diagnosis> all = diagnose(context, channels_, toolkit_.target(context));
    const bool ready = !std::ranges::contains(all, Diagnosis::Status::missing, &Diagnosis::status);
    Json::Array checks;
    for (const Diagnosis& each : all) {
      checks.emplace_back(Json::Object{
          {"name", each.name}, {"status", status_word(each)}, {"found", each.found}, {"advice", each.advice}});
      if (!context.json) print_diagnosis(context, each);
    }
    context.json
        ? context.print_json(Json::Object{{"version", version()}, {"ok", ready}, {"checks", checks}})
        : context.print(fmt::format("pkgbuild {} {}", version(), ready ? "is ready to build" : "cannot build yet"));
    return ready ? 0 : 1;
  }

 private:
  ToolkitFlags toolkit_;
  env::Channels channels_;
};

const bool doctor_registered = register_command<Doctor>({.name = "doctor",
                                                         .summary = "Say what this machine lacks, and how to get it",
                                                         .example = "pkgbuild doctor --cuda 12.6"});

}  // namespace
}  // namespace pkgbuild::cli
