#include "conda.hpp"

#include <algorithm>

#include "pkgbuild/archive/read.hpp"
#include "pkgbuild/net/download.hpp"
#include "pkgbuild/recipe/requirement_lists.hpp"
#include "pkgbuild/recipe/stored_tests.hpp"
#include "windows/scripts.hpp"
#include "workspace/variables.hpp"

namespace pkgbuild::tester {
namespace {

using Access = runner::Mount::Access;

std::string exact_spec(const spec::Record& record) {
  return fmt::format("{} =={} {}", record.name, record.version, record.build);
}

/// The scripts that make up a test, with a title for each.
std::vector<std::pair<std::string, recipe::Script>> scripts_of(const recipe::Test& test) {
  std::vector<std::pair<std::string, recipe::Script>> scripts;
  std::string imports;
  for (const std::string& module : test.imports) {
    imports += fmt::format("print('import', {0}, flush=True)\n__import__({0})\n", Json(module).dump());
  }
  if (!imports.empty())
    scripts.emplace_back("the import test", recipe::Script{.interpreter = "python", .text = imports});
  if (test.pip_check) scripts.emplace_back("pip check", recipe::Script{.text = "python -m pip check"});
  for (const recipe::Script& script : test.scripts) scripts.emplace_back("a test", script);
  return scripts;
}

class Tester {
 public:
  Tester(Workspace& workspace, spec::Record package, const TestSettings& settings)
      : workspace_(workspace), package_(std::move(package)), settings_(settings) {}

  /// Runs the tests in `unpacked/info`, which are those of `owner`: the package's own, or a downstream package's.
  void run_all(const spec::Record& owner, const fs::path& unpacked, bool is_downstream) {
    for (const recipe::StoredTest& stored : recipe::load_tests(unpacked / "info")) {
      const recipe::Test& test = stored.test;
      if (test.needs_gpu && !workspace_.has_gpus()) {
        report.skipped.push_back(fmt::format("a test of {} needs a GPU; run it with pkgbuild test --gpus", owner.name));
        continue;
      }
      if (test.contents) check_contents(*test.contents, unpacked);
      run_scripts(owner, stored, unpacked);
      if (test.downstream.empty()) ++report.run;
      if (!test.downstream.empty() && !is_downstream) run_downstream(test.downstream);
    }
  }

  Report report;

 private:
  void check_contents(const recipe::ContentsTest& test, const fs::path& unpacked) const {
    Strings paths;
    const Json listed = Json::load(unpacked / "info/paths.json");
    for (const Json& entry : listed["paths"].array()) paths.push_back(entry["_path"].string());
    const Strings faults = recipe::check_contents(test, paths);
    if (faults.empty()) return;
    throw Failure(fmt::format("the contents test of {} failed:\n  {}", package_.name, join(faults, "\n  ")));
  }

  void run_scripts(const spec::Record& owner, const recipe::StoredTest& stored, const fs::path& unpacked) {
    const recipe::Test& test = stored.test;
    const auto scripts = scripts_of(test);
    if (scripts.empty()) return;
    Strings specs = specs_of(test.requirements);
    append(specs, {exact_spec(package_), exact_spec(owner)});
    if (test.pip_check) specs.emplace_back("pip");
    const auto is_python = [](const auto& script) { return script.second.interpreter == "python"; };
    if (test.build_requirements.empty() && std::ranges::any_of(scripts, is_python)) specs.emplace_back("python");
    const Prefix prefix = workspace_.install(workspace_.solve("test", specs), Workspace::Use::test);

    const MountedFolder folder = workspace_.new_mounted_folder("test");
    if (fs::exists(stored.folder)) copy_tree(stored.folder, folder.folder);
    fs::create_directories(unpacked / "info/recipe");
    const MountedFolder recipe = workspace_.mounted_folder(unpacked / "info/recipe", "recipe", Access::read_only);
    ScriptRun launch = test_run(workspace_, prefix, owner);
    launch.mounts = {folder.mount(), recipe.mount()};
    launch.folder = folder.seen_as;
    launch.network = launch.network || settings_.network;
    launch.variables.insert(
        {{"SRC_DIR", folder.seen_as}, {"RECIPE_DIR", recipe.seen_as}, {"CONDA_BUILD_STATE", "TEST"}});
    const Environment facts = launch.variables;
    for (const auto& [name, value] : test.environment)
      launch.variables.emplace(name, workspace::expand_variables(value, facts));
    launch.variables.insert(settings_.variables.begin(), settings_.variables.end());
    if (!test.build_requirements.empty()) {
      const env::Records tools =
          workspace_.solve("test's build", specs_of(test.build_requirements), Workspace::Side::build);
      launch.prefixes.insert(launch.prefixes.begin(), workspace_.install(tools, Workspace::Use::tools));
      launch.variables["BUILD_PREFIX"] = launch.prefixes.front().seen_as;
    }
    const fs::path audit = unpacked / "info/pkgbuild/audit.json";
    if (!test.imports.empty() || (fs::exists(audit) && needs_driver(read_file(audit)))) {
      lend_driver_stub(workspace_, launch);
    }
    for (const auto& [title, script] : scripts) {
      launch.title = fmt::format("{} of {}", title, owner.name);
      launch.script = script;
      windows::use_batch_variables(launch.script);
      launch.script.text = workspace::expand_marks(launch.script.text, launch.variables);
      workspace_.run(launch);
    }
  }

  void run_downstream(const std::string& match_spec) {
    env::Records records;
    try {
      records = workspace_.solve("downstream test", {exact_spec(package_), match_spec});
    } catch (const net::TransientError&) {
      throw;
    } catch (const Failure& error) {
      workspace_.log().detail(error.what());
      report.skipped.push_back(
          fmt::format("the tests of {} did not run: it cannot be installed with {}", match_spec, package_.name));
      return;
    }
    const spec::Record downstream = *std::ranges::find(records, lower(spec::name_of(match_spec)), &spec::Record::name);
    const fs::path unpacked = workspace_.new_folder("downstream");
    if (const auto file = env::local_file(downstream)) {
      archive::extract(*file, unpacked);
    } else {
      copy_tree(workspace_.repository().fetch({&downstream, 1}).front(), unpacked, {.hard_links = true});
    }
    run_all(downstream, unpacked, true);
  }

  Workspace& workspace_;
  spec::Record package_;
  const TestSettings& settings_;
};

}  // namespace

Report test_conda_package(Workspace& workspace, const fs::path& file, const TestSettings& settings) {
  const spec::Record record = workspace.offer_file(file);
  workspace.suit(record);
  const fs::path unpacked = workspace.new_folder("info");
  archive::extract(file, unpacked, [](std::string_view path) {
    return path.starts_with("info/") || path.starts_with("etc/conda/test-files/");
  });
  Tester tester(workspace, record, settings);
  tester.run_all(record, unpacked, false);
  return tester.report;
}

ScriptRun launch_with_packages(Workspace& workspace, const std::vector<fs::path>& packages, Strings specs) {
  spec::Record record;
  for (const fs::path& file : packages) specs.push_back(exact_spec(record = workspace.offer_file(file)));
  workspace.suit(record);
  return test_run(workspace, workspace.install(workspace.solve("check's", specs), Workspace::Use::test), record);
}

}  // namespace pkgbuild::tester
