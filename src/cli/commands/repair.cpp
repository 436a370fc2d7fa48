#include "pkgbuild/wheel/repair.hpp"

#include "../toolkit_flags.hpp"
#include "pkgbuild/base/clock.hpp"
#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/base/installation.hpp"
#include "pkgbuild/cli/wheel_flags.hpp"
#include "pkgbuild/spec/pep440.hpp"
#include "pkgbuild/wheel/audit.hpp"
#include "pkgbuild/wheel/label.hpp"
#include "pkgbuild/wheel/write.hpp"

namespace pkgbuild::cli {
namespace {

/// The audit tells copied device code from compiled by the libraries that a folder held before it.
fs::path gather(const std::vector<fs::path>& libraries, const fs::path& folder) {
  for (std::size_t i = 0; i < libraries.size(); ++i) {
    wheel::link_library(libraries[i], folder / std::to_string(i) / libraries[i].filename());
  }
  return folder;
}

class Repair : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.option("WHEEL", wheels_, "WHEEL", "Wheels as a back end left them");
    arguments.option("-w,--wheel-dir", folder_, "DIR", "Where the repaired wheels go (default: wheelhouse)");
    arguments.option("-L,--library-path", library_path_, "DIR", "Searched for libraries before LD_LIBRARY_PATH");
    toolkit_.declare(arguments, "The CUDA version that built the wheels, for the label and the audit");
    arguments.option("--torch", torch_, "VERSION", "The exact version of torch that they were built against");
    arguments.option("--waive", waivers_, "CHECK[:FILES]", "A finding of the audit to let pass");
    flags_.declare_repair(arguments);
  }

  int run(const Context& context) override {
    audit::validate_waivers(waivers_);
    timestamp_ = source_date_epoch(context.environment).value_or(0);
    const std::optional<variant::Target> target = toolkit_.target(context);
    const wheel::RepairOptions options = repair_options(context, target);
    Json results = Json::Array();
    for (const std::string& file : wheels_) {
      const Json result = repair(file, options, target, context);
      if (!context.json) context.print(result["file"].string());
      results.push_back(result);
    }
    if (context.json) context.print_json(results);
    return 0;
  }

 private:
  [[nodiscard]] wheel::RepairOptions repair_options(const Context& context,
                                                    const std::optional<variant::Target>& target) const {
    Strings folders = library_path_;
    append(folders, words(value_or(context.environment, "LD_LIBRARY_PATH"), ":"));
    const build::WheelOptions flags = flags_.options();
    const bool is_cuda = target && target->toolchain.backend == variant::Backend::cuda;
    wheel::RepairOptions options{.search = wheel::search_this_machine({folders.begin(), folders.end()}),
                                 .bundle = flags.bundle,
                                 .exclude = flags.exclude,
                                 .cuda_runtime = wheel::parse_cuda_runtime(flags.cuda_runtime),
                                 .cuda_version = is_cuda ? target->toolchain.version : "",
                                 .torch_version = torch_.empty() ? "" : spec::normalize_python_version(torch_),
                                 .manylinux = flags.manylinux};
    if (target) append(options.exclude, target->toolchain.system_libraries);
    if (flags.strip) {
      const auto strip = find_program("strip", value_or(context.environment, "PATH"));
      if (!strip) throw Failure("--strip needs the program strip on PATH", "install binutils");
      options.strip = *strip;
    }
    return options;
  }

  [[nodiscard]] Json repair(const fs::path& file, const wheel::RepairOptions& options,
                            const std::optional<variant::Target>& target, const Context& context) const {
    const TemporaryFolder scratch;
    wheel::Unpacked unpacked = wheel::unpack(file, scratch / "wheel");
    const wheel::Repaired repaired = wheel::repair(unpacked, options, context.reporter);
    if (flags_.options().local_version.value_or(true)) {
      const wheel::Label label{.toolkit = target ? variant::local_version(target->toolchain) : "",
                               .torch = repaired.links_torch ? options.torch_version : ""};
      unpacked.metadata.set("Version", {wheel::with_label(unpacked.name().version, label)});
      wheel::save(unpacked);
    }

    const audit::BuildSubject subject{.target = target,
                                      .host_prefix = gather(repaired.originals, scratch / "originals"),
                                      .system_libraries = repaired.from_system,
                                      .waivers = waivers_,
                                      .started = std::chrono::system_clock::now()};
    const audit::BuildVerdict verdict = wheel::audit_wheel(unpacked, subject, context.reporter);
    if (!verdict.summary.empty()) context.reporter.info(verdict.summary);

    const fs::path result = fs::path(folder_) / unpacked.name().file_name();
    wheel::write(unpacked.root, result, {.timestamp = timestamp_});
    return Json::Object{{"file", result.string()},
                        {"bundled", repaired.bundled},
                        {"from_wheels", repaired.from_wheels},
                        {"from_system", repaired.from_system},
                        {"requirements", repaired.requirements},
                        {"audit", verdict.report}};
  }

  Strings wheels_;
  std::string folder_ = "wheelhouse";
  Strings library_path_;
  ToolkitFlags toolkit_;
  std::string torch_;
  Strings waivers_;
  WheelFlags flags_;
  UnixTime timestamp_ = 0;
};

const bool repair_registered =
    register_command<Repair>({.name = "repair",
                              .summary = "Bundle a wheel's libraries, tag it for manylinux and audit it",
                              .example = "pkgbuild repair --cuda 12.6 dist/*-linux_x86_64.whl"});

}  // namespace
}  // namespace pkgbuild::cli
