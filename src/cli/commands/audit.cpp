#include "../toolkit_flags.hpp"
#include "pkgbuild/audit/file_audit.hpp"
#include "pkgbuild/cli/build_flags.hpp"

namespace pkgbuild::cli {
namespace {

std::string gpu_title(const audit::GpuCover& gpu) {
  return gpu.names.empty() ? gpu.architecture : fmt::format("{} ({})", gpu.architecture, join(gpu.names, ", "));
}

std::string partial_cover(std::size_t covered, std::size_t containers) {
  return fmt::format("{} of {}", covered, count_of(containers, "container"));
}

std::string cover_text(const audit::GpuCover& gpu) {
  if (gpu.covered < gpu.containers) return partial_cover(gpu.covered, gpu.containers);
  if (gpu.through_ptx == 0) return "native";
  return gpu.through_ptx == gpu.containers ? "through PTX" : "partly through PTX";
}

void print_section(const Context& context, const std::vector<Strings>& rows) {
  if (rows.size() < 2) return;
  context.print("");
  context.print_table(rows);
}

void print_device_code(const Context& context, const audit::Report& report) {
  std::vector<Strings> files = {{"File", "Containers", "Cubins from CUDA"}};
  for (const audit::FileCode& file : report.files) {
    files.push_back(
        {file.path, std::to_string(file.containers), file.toolkits.empty() ? "-" : join(file.toolkits, ", ")});
  }
  print_section(context, files);

  std::vector<Strings> sizes = {{"Architecture", "Size", "Images"}};
  for (const audit::ArchitectureSize& each : report.architectures) {
    sizes.push_back({each.name, human_size(each.bytes), std::to_string(each.images)});
  }
  print_section(context, sizes);

  std::vector<Strings> gpus = {{"GPU", "Cover", "Oldest driver"}};
  for (const audit::GpuCover& gpu : report.gpus) {
    gpus.push_back({gpu_title(gpu), cover_text(gpu), gpu.driver ? to_string(*gpu.driver) : "-"});
  }
  if (!report.prediction) print_section(context, gpus);
}

void print_findings(const Context& context, const audit::Report& report) {
  Strings lines;
  if (!report.system_libraries.empty())
    lines.push_back("From the user's system: " + join(report.system_libraries, ", "));
  for (const std::string& skipped : report.skipped) lines.push_back("skipped: " + skipped);
  for (const audit::Finding& finding : report.findings) {
    const std::string_view severity = finding.severity == audit::Finding::Severity::error ? "error" : "warning";
    lines.push_back(fmt::format("{}: {}", finding.waived ? "waived" : severity, to_string(finding)));
  }
  if (!lines.empty()) context.print("\n" + join(lines, "\n"));
}

void print_prediction(const Context& context, const audit::Prediction& prediction) {
  const audit::GpuCover& gpu = prediction.cover;
  if (prediction.runs()) {
    const std::string driver = gpu.driver ? fmt::format(", from driver {} on", to_string(*gpu.driver)) : "";
    context.print(fmt::format("\nEvery kernel loads on {}: {}{}", gpu_title(gpu), cover_text(gpu), driver));
    return;
  }
  context.print(fmt::format("\n{} on {}{}", gpu.covered == 0 ? "No kernel loads" : "Not every kernel loads",
                            gpu_title(gpu), gpu.containers == 0 ? ": there is no container of device code" : ":"));
  for (const audit::Prediction::Refusal& refusal : prediction.refusals) {
    const std::string cover =
        refusal.covered == 0 ? "no cover" : "partial cover, " + partial_cover(refusal.covered, refusal.containers);
    context.print(fmt::format("  {}: {}: {}{}", refusal.file, cover, refusal.covered == 0 ? "" : "in the others, ",
                              refusal.reason));
  }
}

class Audit : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.option("FILE", file_, "FILE", "A conda package, wheel, shared or static library, or Windows DLL");
    arguments.option("--gpu", options_.gpu, "GPU", "Succeed only if every kernel loads there: sm_90, H100, gfx90a");
    arguments.option("--driver", options_.driver, "VERSION", "With this driver: 13.0 or 580.65.06");
    toolkit_.declare(arguments, "Hold the file to this label in place of its own");
    arguments.option("--waive", options_.waivers, "CHECK[:PATTERN]",
                     "Accept a check's findings, for all or some files");
  }

  int run(const Context& context) override {
    options_.config_folders = config_folders(context);
    if (const auto target = toolkit_.target(context)) options_.toolchain = target->toolchain;
    const audit::Report report = audit::audit_file(file_, options_);
    if (context.json) {
      context.print_json(to_json(report));
    } else {
      print(context, report);
    }
    return report.errors().empty() && (!report.prediction || report.prediction->runs()) ? 0 : 1;
  }

 private:
  void print(const Context& context, const audit::Report& report) const {
    std::string code = summary(report);
    if (code.empty()) code = report.has_device_code ? "device code in loose files only" : "no device code";
    const std::string label = report.label.empty() ? "" : fmt::format(" ({})", report.label);
    context.print(fmt::format("{}{}: {}", fs::path(file_).filename().string(), label, code));
    print_device_code(context, report);
    print_findings(context, report);
    if (report.prediction) print_prediction(context, *report.prediction);
  }

  std::string file_;
  ToolkitFlags toolkit_;
  audit::FileOptions options_;
};

const bool audit_registered =
    register_command<Audit>({.name = "audit",
                             .summary = "Report the device code and faults of a package or library",
                             .example = "pkgbuild audit libsaxpy.so --gpu H100 --driver 12.4"});

}  // namespace
}  // namespace pkgbuild::cli
