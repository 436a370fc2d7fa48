// Every container that the build compiled has every architecture of the target.
#include "../demangle.hpp"
#include "checks.hpp"
#include "pkgbuild/variant/toolchain_architecture.hpp"

namespace pkgbuild::audit {
namespace {

/// An AMD processor is also served by one image for each of its two XNACK modes.
bool has(const Strings& found, const std::string& wanted) {
  return contains(found, wanted) || (contains(found, wanted + ":xnack+") && contains(found, wanted + ":xnack-"));
}

/// Helps the user to tell which source file the container came from.
std::string sample(const Binary& binary, const Module& module) {
  constexpr std::size_t longest_name = 80;
  const binary::Container& container = binary.containers[module.container];
  if (!container.member.empty()) return fmt::format(" (such as {})", container.member);
  const std::string kernel = demangle(binary::sample_kernel(container, binary.path));
  if (kernel.empty()) return "";
  return fmt::format(" (such as that of {})", kernel.substr(0, std::min(kernel.find('('), longest_name)));
}

}  // namespace

void check_architectures(const Subject& subject, Report& report) {
  if (subject.build == nullptr || !subject.build->target()) return;
  const variant::Target& target = *subject.build->target();
  for (const Binary& binary : subject.inventory.binaries) {
    std::map<Strings, std::vector<const Module*>> lacking;
    for (const Module& module : binary.modules) {
      Strings found = architectures_of(module);
      const bool complete =
          std::ranges::all_of(target.architectures, [&](const auto& wanted) { return has(found, wanted); });
      if (complete || module.backend != target.toolchain.backend || subject.build->was_copied(binary, module)) continue;
      variant::sort_architectures(found);
      lacking[found].push_back(&module);
    }
    for (const auto& [found, modules] : lacking) {
      Strings missing = target.architectures;
      std::erase_if(missing, [&](const std::string& wanted) { return has(found, wanted); });
      report.findings.push_back({
          .severity = target.architectures_requested ? Finding::Severity::error : Finding::Severity::warning,
          .file = binary.path,
          .wanted = join(target.architectures, ", "),
          .found = fmt::format("{} without {} in {} of {}{}", join(found, ", "), join(missing, ", "), modules.size(),
                               count_of(binary.modules.size(), "container"), sample(binary, *modules.front())),
      });
    }
  }
}

}  // namespace pkgbuild::audit
