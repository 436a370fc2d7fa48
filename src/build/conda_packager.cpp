#include <set>

#include "channel/declaration.hpp"
#include "lock_file.hpp"
#include "packager.hpp"
#include "pkgbuild/base/digest.hpp"
#include "pkgbuild/pack/conda.hpp"
#include "provenance.hpp"
#include "sbom/cyclonedx.hpp"
#include "selection.hpp"
#include "tester/conda.hpp"
#include "workspace/variables.hpp"

namespace pkgbuild::build {
namespace {

std::string file_name(const spec::Record& record, archive::Format format) {
  return record.stem() + std::string(archive::extension(format));
}

std::vector<archive::Format> conda_formats(const BuildSpec& spec) {
  std::vector<archive::Format> formats = spec.packing.formats;
  std::erase(formats, archive::Format::wheel);
  return formats;
}

/// Writes the file, and lets later outputs install it.
void write_package(const PackRequest& request, const fs::path& file, std::optional<int> level) {
  const StepContext& context = request.context;
  context.workspace.log().progress("packing " + file.filename().string(), 0, 0);
  pack::write_conda_package(request.payload.root, file, {.timestamp = context.spec.timestamp, .level = level});
  context.workspace.offer(env::local_record(context.spec.outputs[request.output].metadata.index, file));
}

void write_info(const PackRequest& request, const Json& audit) {
  const BuildSpec& spec = request.context.spec;
  const recipe::Job job = with_recipe_in(request.context.recipe.folder, spec.job);
  recipe::Metadata metadata = spec.outputs[request.output].metadata;
  if (!spec.plan_note.is_null()) metadata.index.set(channel::declaration_key, declaration_of(spec, request.output));
  StringMap extra_files = {{std::string(lock_file), describe_lock(spec, request.output).dump(1)},
                           {"pkgbuild/audit.json", audit.dump(1)}};
  extra_files.emplace(sbom::file_name, sbom_of(request, metadata.record, request.payload.root));
  if (!metadata.run_environment.empty()) extra_files["requires"] = join(metadata.run_environment, "\n") + "\n";
  pack::write_info({.job = job,
                    .output = job.outputs[request.output],
                    .metadata = metadata,
                    .payload = request.payload,
                    .work = request.context.work.folder,
                    .channels = spec.channels,
                    .extra_files = std::move(extra_files),
                    .timestamp = spec.timestamp,
                    .git_ignored = spec.recipe_files.git_ignored},
                   request.context.workspace.log());
}

class CondaPackager final : public Packager {
 public:
  bool exist(Workspace& workspace, const BuildSpec& spec) const override {
    return std::ranges::all_of(spec.outputs, [&](const ResolvedOutput& output) {
      const spec::Record& record = output.metadata.record;
      const auto is_in_folder = [&](archive::Format format) {
        return fs::exists(workspace.settings().output_folder / record.subdir / file_name(record, format));
      };
      return std::ranges::all_of(conda_formats(spec), is_in_folder) || workspace.repository().has(record);
    });
  }

  [[nodiscard]] Packed pack(const PackRequest& request) const override {
    const BuildSpec& spec = request.context.spec;
    audit::BuildSubject subject = request.subject;
    subject.root = request.payload.root;
    for (const payload::Entry& entry : request.payload.entries) {
      if (entry.prefix == payload::PrefixMode::binary) subject.binaries_with_prefix.push_back(entry.path);
    }
    Packed packed{.verdict = audit::audit_build(subject, request.context.workspace.log())};
    warn_of_unpublished(request.context.workspace, spec.outputs[request.output].metadata.record);
    request.clock.finished("audit");
    write_info(request, packed.verdict.report);
    prepare_for_selection(request, packed.verdict);
    const spec::Record& record = spec.outputs[request.output].metadata.record;
    for (const archive::Format format : conda_formats(spec)) {
      const fs::path file = request.folder / record.subdir / file_name(record, format);
      write_package(request, file, spec.packing.compression_level);
      packed.artifacts.push_back({.file = file,
                                  .name = record.name,
                                  .version = record.version,
                                  .build = record.build,
                                  .subdir = record.subdir,
                                  .sha256 = digest_file(file),
                                  .size = fs::file_size(file),
                                  .audit = packed.verdict.report});
    }
    request.clock.finished("pack");
    return packed;
  }

  Strings test(Workspace& workspace, const BuildSpec& spec, const std::vector<Artifact>& artifacts) const override {
    const std::vector<Artifact> packages = conda_packages(artifacts);
    for (const Artifact& package : packages) workspace.offer_file(package.file);
    Strings skipped;
    for (const auto& [package, output] : std::views::zip(packages, spec.job.outputs)) {
      if (output.tests.empty()) continue;
      tester::TestSettings settings{.variables = passed_variables(workspace, output.step), .network = spec.network};
      settings.variables.insert(output.variant.begin(), output.variant.end());
      append(skipped, test_conda_package(workspace, package.file, settings).skipped);
    }
    return skipped;
  }

  ScriptRun install(Workspace& workspace, const BuildSpec& /*spec*/, const std::vector<Artifact>& artifacts,
                    const Strings& requirements) const override {
    // One environment cannot hold two variants of a package.
    std::set<std::string> names;
    std::vector<fs::path> packages;
    for (const Artifact& package : conda_packages(artifacts)) {
      if (names.insert(package.name).second) packages.push_back(package.file);
    }
    return tester::launch_with_packages(workspace, packages, requirements);
  }
};

}  // namespace

const Packager& conda_packager() {
  static const CondaPackager packager;
  return packager;
}

std::vector<Artifact> conda_packages(const std::vector<Artifact>& artifacts) {
  std::vector<Artifact> packages;
  std::set<Strings> seen;
  for (const Artifact& each : artifacts) {
    if (each.subdir != "wheels" && each.whole.empty() && seen.insert({each.name, each.version, each.build}).second)
      packages.push_back(each);
  }
  return packages;
}

void pack_intermediate(const PackRequest& request) {
  const BuildSpec& spec = request.context.spec;
  const recipe::Output bare{.rules = spec.job.outputs[request.output].rules, .include_recipe = false};
  recipe::Metadata metadata = spec.outputs[request.output].metadata;
  metadata.tests.clear();
  Reporter silent;
  pack::write_info(
      {.job = spec.job, .output = bare, .metadata = metadata, .payload = request.payload, .timestamp = spec.timestamp},
      silent);
  write_package(request, request.folder / intermediate_folder / file_name(metadata.record, archive::Format::conda), 1);
  request.clock.finished("pack");
}

}  // namespace pkgbuild::build
