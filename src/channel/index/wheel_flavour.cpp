#include "wheel_flavour.hpp"

#include <algorithm>

#include "../requirement.hpp"
#include "pkgbuild/base/regex.hpp"
#include "pkgbuild/spec/pep440.hpp"
#include "pkgbuild/spec/wheel_name.hpp"
#include "spec/slice_name.hpp"

namespace pkgbuild::channel {
namespace {

/// As in cu126, pt20cu118, cuda11.8, cu12torch2.4, cu.12.1, pt21rocm5.7 and pt20cpu.
std::string toolkit_in(const std::string& local) {
  static const Regex cuda(
      R"((?:(?<![a-z])cu|cuda(?:toolkit)?)\.?(?|(1\d|9)\.(\d)(?!\d|[0-9a-f]{4})|(\d{2,4})(?!\d)()))");
  static const Regex rocm(R"((?:rocm|(?<![a-z])hip)\.?(\d+(?:\.\d{1,2}(?!\d|[0-9a-f]{4}))*))");
  static const Regex cpu("(?<![a-z])cpu");
  if (const auto match = cuda.search(local)) return "cu" + (*match)[1] + (*match)[2];
  if (const auto match = rocm.search(local)) return "rocm" + (*match)[1];
  return cpu.search(local) ? "cpu" : "";
}

/// As in torch2.7.1, torch2.4cxx11abi and pt113.
std::string torch_in(const std::string& local) {
  static const Regex dotted(R"((?:torch|(?<![a-z])pt)\.?(\d\.\d{1,2}(?:\.\d{1,2}(?!\d|[0-9a-f]{4}))?)(?!\d))");
  static const Regex joined(R"((?:torch|(?<![a-z])pt)\.?(\d)(\d\d?)(?!\d))");
  if (const auto match = dotted.search(local)) return (*match)[1];
  const auto match = joined.search(local);
  return match ? (*match)[1] + "." + (*match)[2] : "";
}

}  // namespace

bool WheelFlavour::suits_torch(const std::string& version) const {
  const auto allows = [&](const std::string& text) {
    try {
      return Requirement::parse(text).allows(version);
    } catch (const InputError&) {
      return false;
    }
  };
  return (torch.empty() || (version + ".").starts_with(torch + ".")) && std::ranges::all_of(torch_requirements, allows);
}

WheelFlavour flavour_of(const spec::Record& wheel) {
  const auto whole = spec::whole_file_name(wheel.file_name);
  const std::string version = whole ? spec::parse_wheel_name(*whole).version : wheel.version;
  const std::string local = version.substr(std::min(version.find('+'), version.size()));
  WheelFlavour flavour;
  if (!local.empty()) flavour = {.toolkit = toolkit_in(local), .torch = torch_in(local)};
  for (const std::string& text : wheel.depends) {
    if (!lower(text).starts_with("torch") || spec::required_project(text) != "torch") continue;
    static const Regex pin(R"(^[^;]*?(?:===?\s*(\d+(?:\.?[a-z]*\d+)*)|~=\s*(\d+\.\d+)\.\d))");
    // One with a marker holds for some machines or extras only.
    if (text.contains(';')) continue;
    if (!text.contains('+')) flavour.torch_requirements.push_back(text);
    const auto match = pin.search(text);
    const std::string pinned = match ? (*match)[1] + (*match)[2] : "";
    if (spec::try_parse_python_version(pinned) && !flavour.torch.starts_with(pinned + ".")) flavour.torch = pinned;
  }
  if (wheel.name == "torch") flavour.torch = spec::public_version(wheel.version);
  return flavour;
}

std::string torch_root(const WheelFlavour& flavour) {
  return fmt::format("{}{}torch{}", flavour.toolkit, flavour.toolkit.empty() ? "" : "-", flavour.torch);
}

}  // namespace pkgbuild::channel
