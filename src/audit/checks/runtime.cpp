// The CUDA or HIP runtime that is needed or shipped is the label's.
#include "checks.hpp"

namespace pkgbuild::audit {
namespace {

bool fits(const Runtime& runtime, const Label& label) {
  return runtime.backend == label.backend && runtime.release.major == label.release().major;
}

std::string wanted_runtime(const Label& label) {
  if (label.backend == variant::Backend::cpu) return "no GPU runtime in a CPU build";
  return fmt::format("{} {} for {}", label.backend == variant::Backend::cuda ? "libcudart" : "libamdhip64",
                     label.release().major, to_string(label));
}

}  // namespace

void check_runtime(const Subject& subject, Report& report) {
  const std::optional<Label>& label = subject.claims.label;
  bool unchecked = false;
  for (const Binary& binary : subject.inventory.binaries) {
    const std::string own_name = binary.soname.empty() ? fs::path(binary.path).filename().string() : binary.soname;
    Strings libraries = binary.needed;
    libraries.push_back(own_name);
    for (const std::string& library : libraries) {
      const auto runtime = runtime_of(library);
      unchecked |= runtime && !label;
      if (!runtime || !label || fits(*runtime, *label)) continue;
      report.findings.push_back({.file = binary.path,
                                 .wanted = wanted_runtime(*label),
                                 .found = (library == own_name ? "a copy of " : "a need for ") + library});
    }
  }
  if (unchecked) report.skipped.emplace_back("runtime: there is no label to compare with");
}

}  // namespace pkgbuild::audit
