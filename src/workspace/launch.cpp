#include <algorithm>

#include "compilers.hpp"
#include "pkgbuild/base/escape.hpp"
#include "pkgbuild/base/installation.hpp"
#include "recipe/shell_variables.hpp"
#include "variant/toolkit_parts.hpp"
#include "windows/scripts.hpp"
#include "workspace.hpp"

namespace pkgbuild::workspace {
namespace {

constexpr int killed_status = 137;

/// What `conda activate --stack` does.
std::string activation(const Prefix& prefix, bool with_scripts) {
  const std::string path = shell_quote(prefix.seen_as.string());
  if (prefix.programs == Prefix::Programs::windows)
    return fmt::format(". {}/activate.sh {}\n", windows::tools_folder.string(), path);
  // A program that cannot run must not hide the system's of its name.
  const std::string search =
      prefix.programs == Prefix::Programs::foreign ? "\"$PATH\":" + path + "/bin" : path + "/bin:\"$PATH\"";
  std::string text = fmt::format("export CONDA_PREFIX={0} CONDA_DEFAULT_ENV={0} PATH={1}\n", path, search);
  if (!with_scripts) return text;
  const auto files_in = [&](std::string_view folder, std::string_view extension) {
    Strings names = fs::is_directory(prefix.folder / folder) ? list_files(prefix.folder / folder) : Strings();
    std::erase_if(names, [&](const std::string& name) { return !name.ends_with(extension) || name.contains('/'); });
    for (std::string& name : names) name = fmt::format("{}/{}", folder, name);
    return names;
  };
  for (const std::string& file : files_in("etc/conda/env_vars.d", ".json")) {
    for (const auto& [name, value] : Json::load(prefix.folder / file).string_map()) {
      text += fmt::format("export {}\n", shell_quote(name + "=" + value));
    }
  }
  for (const std::string& file : files_in("etc/conda/activate.d", ".sh")) {
    text += fmt::format(". {}/{}\n", path, shell_quote(file));
  }
  return text;
}

/// Prepares the shell. Activation scripts are written for one that goes on after a failed command.
std::string setup_script(const ScriptRun& launch) {
  std::string text;
  for (const Prefix& prefix : launch.prefixes) text += activation(prefix, launch.script.activates);
  if (launch.interactive) text = fmt::format("{{ :\n{}}} >/dev/null\n", text);
  // Their values come through the environment, so that they are in no file of ours.
  for (const auto& [name, value] : launch.final_variables) {
    const std::string before = recipe::holds_flags(name) && !value.empty() ? fmt::format("${{{0}:+${0} }}", name) : "";
    text += fmt::format("export {0}=\"{1}$PKGBUILD_FINAL_{0}\"; unset PKGBUILD_FINAL_{0}\n", name, before);
  }
  text += launch.preamble + "\n";
  for (const VariableChange& change : launch.changes) {
    const bool at_front = change.kind == VariableChange::Kind::prepend;
    text += fmt::format(
        fmt::runtime(at_front ? "export {0}={1}\"${{{0}:+{2}${0}}}\"\n" : "export {0}=\"${{{0}:+${0}{2}}}\"{1}\n"),
        change.name, shell_quote(change.value), change.separator);
  }
  text += launch.last_preamble;
  if (!launch.interactive) text += fmt::format("echo {}\n", shell_quote(Log::activated));
  const std::string& folder = launch.script.folder;
  if (folder.empty()) return text;
  const std::string_view prefix = "$PREFIX";
  const std::string path =
      folder.starts_with(prefix) ? "\"$PREFIX\"/" + shell_quote(folder.substr(prefix.size())) : shell_quote(folder);
  return text + fmt::format("mkdir -p -- {0} && cd -- {0} || exit\n", path);
}

std::string script_name(const recipe::Script& script) {
  const StringMap extensions{{"bash", ".sh"}, {"python", ".py"}, {"perl", ".pl"},  {"Rscript", ".R"}, {"ruby", ".rb"},
                             {"node", ".js"}, {"nu", ".nu"},     {"pwsh", ".ps1"}, {"lua", ".lua"},   {"cmd", ".bat"}};
  return "script" + value_or(extensions, script.interpreter);
}

/// A bash script is sourced, because activation scripts also define functions and unexported variables for it.
std::string call_of(const recipe::Script& script, const fs::path& file) {
  if (script.interpreter != "bash") {
    return fmt::format("exec {} {}\n", shell_join(words(script.interpreter)), shell_quote(file.string()));
  }
  return fmt::format(R"(set -e
trap 'pkgbuild_status=$?; [[ $- != *e* ]] || echo "line $LINENO ended with status $pkgbuild_status: $BASH_COMMAND" >&2' ERR
. {}
)",
                     shell_quote(file.string()));
}

std::string build_hint(const ScriptRun& launch, const std::string& output) {
  for (const variant::ToolkitPart& part : variant::parts_missing(output)) {
    const std::string& package = part.packages.front();
    if (std::ranges::any_of(launch.prefixes, [&](const Prefix& each) { return each.find(package) != nullptr; }))
      continue;
    return fmt::format("add {} to the {} requirements", package, part.is_library ? "host" : "build");
  }
  if (const auto name = runner::variable_asked_for(output);
      name && !launch.variables.contains(*name) && !launch.final_variables.contains(*name)) {
    return fmt::format("scripts do not get your shell's variables; pass this one with -e {}=VALUE", *name);
  }
  if (launch.script.where.file.ends_with(".tar.gz") && runner::misses_source_file(output))
    return "the sdist lacks a file that it compiles; name the project's repository instead: git+URL@REF";
  if (const auto script = runner::script_not_started(output, launch.prefixes.front().folder)) {
    return fmt::format("the #! line of $PREFIX/{} is too long for Linux; start it from bash, or name its interpreter",
                       *script);
  }
  return "";
}

}  // namespace

runner::Outcome Workspace::try_run(const ScriptRun& launch) {
  const TemporaryFolder scratch(folder());
  const MountedFolder scripts = mounted_folder(scratch / "scripts", "scripts", runner::Mount::Access::read_only);
  const MountedFolder home = mounted_folder(scratch / "home", "home", runner::Mount::Access::read_write);
  const MountedFolder temporary{.folder = scratch / "tmp", .seen_as = runner_.path_for(scratch / "tmp", "/tmp")};
  for (const fs::path& folder : {home.folder, temporary.folder, scratch / "runner"}) fs::create_directory(folder);

  const fs::path script = scripts.seen_as / script_name(launch.script);
  write_file(scripts.folder / script.filename(), launch.script.text + "\n", 0777);
  write_file(scripts.folder / "run.sh",
             setup_script(launch) + (launch.interactive ? "" : call_of(launch.script, script)));

  runner::Invocation invocation{.arguments = {"bash", scripts.seen_as / "run.sh"},
                                .folder = launch.folder.empty() ? temporary.seen_as : launch.folder,
                                .environment = launch.variables,
                                .mounts = {temporary.mount(), home.mount(), scripts.mount()},
                                .network = launch.network,
                                .gpus = launch.gpus,
                                .scratch = scratch / "runner",
                                .gpu_vendor = gpu_vendor(target())};
  invocation.environment.insert({{"PATH", runner_.system().path},
                                 {"HOME", home.seen_as},
                                 {"TMPDIR", temporary.seen_as},
                                 {"LANG", "C.UTF-8"},
                                 {"TZ", "UTC"},
                                 {"USER", "builder"},
                                 {"SHELL", "/bin/bash"}});
  for (const auto& [name, value] : launch.final_variables) {
    invocation.environment["PKGBUILD_FINAL_" + name] = value;
    if (!recipe::holds_flags(name)) invocation.environment[name] = value;
  }
  if (launch.variables.contains("CONDA_BUILD")) {
    copy_entry(fs::canonical(data_folder() / "share/long-shebang.sh"), scripts.folder / "long-shebang.sh");
    // bash expands the value of BASH_ENV, so a path cannot stand in it.
    invocation.environment.emplace("PKGBUILD_BASH_ENV", scripts.seen_as / "long-shebang.sh");
    invocation.environment.emplace("BASH_ENV", "$PKGBUILD_BASH_ENV");
  }
  for (const Prefix& prefix : launch.prefixes) invocation.mounts.push_back(prefix.mount());
  std::ranges::copy(launch.mounts, std::back_inserter(invocation.mounts));

  if (is_for_windows())
    invocation.mounts.push_back({fs::canonical(data_folder() / "share/windows"), windows::tools_folder});
  if (std::ranges::contains(launch.prefixes, Prefix::Programs::emulated, &Prefix::programs)) {
    invocation.emulator = emulation_->qemu;
    invocation.mounts.push_back(emulation_->root.mount());
    invocation.environment["QEMU_LD_PREFIX"] = emulation_->root.seen_as;
  }

  const auto watch = launch.interactive ? nullptr : watch_compilers(*this, launch, invocation);
  if (launch.interactive) {
    invocation.arguments = {"bash", "--rcfile", scripts.seen_as / "run.sh", "-i"};
    invocation.environment.insert(
        {{"TERM", value_or(settings().environment, "TERM", "dumb")}, {"BUILD_SCRIPT", script}});
    return runner_.run(invocation);
  }
  invocation.on_output = [&](std::string_view bytes) { log_.script_output(bytes); };
  log_.begin_script(launch.title);
  const runner::Outcome outcome = runner_.run(invocation);
  log_.end_script();
  return outcome;
}

void Workspace::run(const ScriptRun& launch) {
  if (const runner::Outcome outcome = try_run(launch); outcome.status != 0) fail(launch, outcome);
}

void Workspace::fail(const ScriptRun& launch, const runner::Outcome& outcome) const {
  const std::string output = log_.lines_that_matter();
  std::string what = fmt::format("failed with status {}", outcome.status);
  std::string hint;
  if (outcome.out_of_memory || outcome.status == killed_status) {
    what = outcome.out_of_memory ? "ran out of memory, and the kernel killed it"
                                 : "was killed (status 137), most likely for want of memory";
    hint = "compile fewer files at once with --jobs, or allow more memory; nvcc can take 5 GB a file";
  } else if (!launch.network && runner_.isolated() &&
             (output.contains("resolve host") || output.contains("name resolution") ||
              output.contains("Network is unreachable"))) {
    hint = "scripts have no network unless you pass --network";
  }
  if (hint.empty() && launch.variables.contains("CONDA_BUILD")) hint = build_hint(launch, output);
  throw Failure({.file = launch.script.where.file}, fmt::format("{} {}{}", launch.title, what, output), hint);
}

}  // namespace pkgbuild::workspace
