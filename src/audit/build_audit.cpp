#include "pkgbuild/audit/build_audit.hpp"

#include "examine.hpp"

namespace pkgbuild::audit {
namespace {

Claims build_claims(const BuildSubject& subject) {
  Claims claims = subject.wheel ? read_claims(subject.root) : conda_claims(subject.depends);
  claims.depends = subject.depends;
  claims.waivers = subject.waivers;
  if (!subject.wheel) {
    claims.platform = subject.subdir;
    claims.binaries_with_prefix = subject.binaries_with_prefix;
  }
  claims.system_libraries = subject.system_libraries;
  if (subject.target) {
    const variant::Toolchain& toolchain = subject.target->toolchain;
    claims.label = {.backend = toolchain.backend, .version = toolchain.version};
    append(claims.system_libraries, toolchain.system_libraries);
  }
  return claims;
}

/// One mistake in a build can touch hundreds of files.
void report_warnings(const Report& report, Reporter& reporter) {
  constexpr std::size_t most_shown_of_a_check = 10;
  std::map<std::string, std::size_t> counts;
  for (const Finding& finding : report.findings) {
    if (finding.waived) {
      reporter.detail("Waived: " + to_string(finding));
    } else if (finding.severity == Finding::Severity::warning && ++counts[finding.check] <= most_shown_of_a_check) {
      reporter.warning({}, to_string(finding));
    } else if (finding.severity == Finding::Severity::warning) {
      reporter.detail(to_string(finding));
    }
  }
  for (const auto& [check, count] : counts) {
    if (count <= most_shown_of_a_check) continue;
    reporter.warning({}, fmt::format("{} more of the kind are in the log [{}]", count - most_shown_of_a_check, check));
  }
}

[[noreturn]] void refuse(const std::string& package, const std::vector<Finding>& errors) {
  constexpr std::size_t most_shown = 20;
  std::string message = fmt::format("the audit refuses {}:", package);
  for (const Finding& error : errors | std::views::take(most_shown)) message += "\n  " + to_string(error);
  if (errors.size() > most_shown) message += fmt::format("\n  and {} more", errors.size() - most_shown);
  const Finding& first = errors.front();
  const std::string_view remedy =
      first.check == "architectures"
          ? "let the project take its architectures from CUDAARCHS, TORCH_CUDA_ARCH_LIST, NVCC_GENCODE or GPU_TARGETS, "
            "or give --arch the project's own list; "
          : "";
  throw Failure(message, fmt::format("{}if that is intended, use --waive {}:{}", remedy, first.check, first.file));
}

}  // namespace

BuildVerdict audit_build(const BuildSubject& subject, Reporter& reporter) {
  validate_waivers(subject.waivers);
  const Catalog catalog([&] {
    std::vector<variant::Toolchain> toolchains = variant::list_toolchains({});
    if (subject.target) toolchains.push_back(subject.target->toolchain);
    return toolchains;
  });
  BuildFolders folders(subject, catalog);
  const Claims claims = build_claims(subject);
  const Inventory inventory = take_inventory(subject.root, Depth::thorough);
  const Report report = examine({.claims = claims, .inventory = inventory, .catalog = catalog, .build = &folders});

  report_warnings(report, reporter);
  for (const std::string& skipped : report.skipped) reporter.detail("Skipped " + skipped);
  if (!report.system_libraries.empty())
    reporter.detail("From the user's system: " + join(report.system_libraries, ", "));
  if (!report.errors().empty()) refuse(subject.package_name, report.errors());
  return {.report = to_json(report), .summary = summary(report), .has_device_code = report.has_device_code};
}

}  // namespace pkgbuild::audit
