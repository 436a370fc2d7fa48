// Every container that the build compiled has every architecture of the target.
#include "../cover.hpp"
#include "../demangle.hpp"
#include "checks.hpp"
#include "pkgbuild/binary/elf.hpp"
#include "pkgbuild/variant/toolchain_architecture.hpp"

namespace pkgbuild::audit {
namespace {

bool serves(const Code& code, const std::string& wanted, bool loose, const Catalog& catalog) {
  if (code.architecture == wanted) return true;
  // A link makes any later cubin or PTX of LTO code. A loose file is one image, which need only run on the GPU.
  const bool becomes_any = code.awaits_link && code.architecture.starts_with("lto_");
  if (!becomes_any && !loose) return false;
  const auto cuda = variant::cuda_architecture(wanted);
  return runs_on(once_linked(code), cuda ? fmt::format("sm_{}", cuda->number) : wanted, catalog);
}

/// An AMD processor is also served by one image for each of its two XNACK modes.
Strings missing_from(const Binary& binary, const Module& module, const Subject& subject) {
  const Strings found = architectures_of(module);
  Strings missing = subject.build->target()->architectures;
  std::erase_if(missing, [&](const std::string& wanted) {
    const auto fits = [&](const Code& code) { return serves(code, wanted, binary.loose, subject.catalog); };
    return (contains(found, wanted + ":xnack+") && contains(found, wanted + ":xnack-")) ||
           std::ranges::any_of(module.code, fits);
  });
  return missing;
}

/// Ready-made code is taken for a vendor's. But if a build that has device sources compiled none of its code, what it
/// copied from the source folder is what an earlier build left there.
bool has_only_leftovers(const Subject& subject) {
  for (const Binary& binary : subject.inventory.binaries) {
    for (const Module& module : binary.modules) {
      if (!module.code.empty() && !subject.build->was_copied(binary, module)) return false;
    }
  }
  const variant::Backend backend = subject.build->target()->toolchain.backend;
  return !device_sources(subject.build->subject().work, backend, subject.claims.waivers).empty();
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

/// nvprune also empties containers that had no kernels, so that may be harmless. A link that drops all is not.
void report_lost_kernels(const Subject& subject, Report& report) {
  for (const Binary& binary : subject.inventory.binaries) {
    const auto is_lost = [](const Module& module) { return module.code.empty(); };
    const auto first = std::ranges::find_if(binary.modules, is_lost);
    if (first == binary.modules.end()) continue;
    const bool emptied = binary.containers[first->container].emptied;
    report.findings.push_back({
        .severity = emptied || subject.build == nullptr ? Finding::Severity::warning : Finding::Severity::error,
        .file = binary.path,
        .wanted = "code in every container",
        .found = fmt::format("{} of {} {}", std::ranges::count_if(binary.modules, is_lost),
                             count_of(binary.modules.size(), "container"), loss_of(binary, *first)),
    });
  }
}

void report_unread_files(const Subject& subject, Report& report) {
  for (const Binary& binary : subject.inventory.binaries) {
    if (!binary.loose || !binary.containers.empty() || fs::is_empty(binary.file)) continue;
    report.skipped.push_back(fmt::format("architectures: {} {}", binary.path,
                                         binary::is_elf_file(binary.file)
                                             ? "is for a processor that pkgbuild does not know"
                                             : "is not read as PTX: it has no .version and .target in ASCII or UTF-8"));
  }
}

}  // namespace

void check_architectures(const Subject& subject, Report& report) {
  report_unread_files(subject, report);
  report_lost_kernels(subject, report);
  if (subject.build == nullptr || !subject.build->target()) return;
  const variant::Target& target = *subject.build->target();
  std::optional<bool> only_leftovers;
  const auto is_held = [&](const Binary& binary, BuildFolders::Origin origin) {
    if (origin != BuildFolders::Origin::sources) return origin == BuildFolders::Origin::compiled;
    if (!only_leftovers) only_leftovers = has_only_leftovers(subject);
    return *only_leftovers && !subject.catalog.is_vendor_library(binary.path);
  };

  for (const Binary& binary : subject.inventory.binaries) {
    std::map<Strings, std::vector<const Module*>> lacking;
    for (const Module& module : binary.modules) {
      if (module.code.empty() || module.backend != target.toolchain.backend) continue;
      if (missing_from(binary, module, subject).empty() || !is_held(binary, subject.build->origin_of(binary, module)))
        continue;
      Strings found = architectures_of(module);
      variant::sort_architectures(found);
      lacking[found].push_back(&module);
    }
    for (const auto& [found, modules] : lacking) {
      const Module& first = *modules.front();
      const bool leftover = subject.build->was_copied(binary, first);
      report.findings.push_back({
          .severity = target.architectures_requested ? Finding::Severity::error : Finding::Severity::warning,
          .file = binary.path,
          .wanted = join(target.architectures, ", "),
          .found = fmt::format("{} without {} in {} of {}{}{}", join(found, ", "),
                               join(missing_from(binary, first, subject), ", "), modules.size(),
                               count_of(binary.modules.size(), "container"), sample(binary, first),
                               leftover ? ", ready-made in the source folder while no source was compiled" : ""),
      });
    }
  }
}

}  // namespace pkgbuild::audit
