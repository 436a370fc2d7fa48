#include "compilers.hpp"

#include <algorithm>

#include "base/account.hpp"
#include "compiling/remote_cache.hpp"
#include "pkgbuild/base/digest.hpp"
#include "pkgbuild/base/escape.hpp"
#include "pkgbuild/base/installation.hpp"
#include "pkgbuild/base/regex.hpp"
#include "pkgbuild/binary/elf.hpp"

namespace pkgbuild::workspace {
namespace {

/// conda's activation puts the package's name and version into -fdebug-prefix-map, so every nightly would miss.
constexpr std::string_view steady_flags = R"(
for pkgbuild_name in $(compgen -e -X '!*FLAGS*'); do
  export "$pkgbuild_name=${!pkgbuild_name//"/src/conda/$PKG_NAME-$PKG_VERSION"//src/conda/package}"
done
)";

/// The image's or the machine's own compilers lie in folders that cannot be changed, so their launchers go on PATH.
constexpr std::string_view system_compilers = R"(pkgbuild_found=()
for pkgbuild_name in {0}; do
  hash $pkgbuild_name 2>/dev/null || continue
  pkgbuild_path=${{BASH_CMDS[$pkgbuild_name]}}
  [[ $pkgbuild_path == "$BUILD_PREFIX"/* || $pkgbuild_path == "$PREFIX"/* ]] || pkgbuild_found+=("$pkgbuild_path")
done
[[ ${{#pkgbuild_found[@]}} == 0 ]] || "$PKGBUILD_LAUNCHER/launcher" --stand-in-for "${{pkgbuild_found[@]}}"
PATH=$PKGBUILD_LAUNCHER/bin:$PATH
)";

/// ninja reads no variable for its job count, and takes the last -j that it is given.
constexpr std::string_view ninja_with_jobs = R"(if hash ninja 2>/dev/null; then
  printf '#!/bin/bash\nexec %q -j %d "$@"\n' "${BASH_CMDS[ninja]}" "$CPU_COUNT" >"$PKGBUILD_LAUNCHER/ninja/ninja"
  PATH=$PKGBUILD_LAUNCHER/ninja:$PATH
fi
)";

fs::path launcher_program() {
  return data_folder() / "launcher";
}

/// The compiler stays in its folder, because it finds its other parts from there.
fs::path real_compiler(const fs::path& wrapper) {
  return wrapper.parent_path() / (".real-" + wrapper.filename().string());
}

/// A mount hides what was there, so the real compiler is copied out and mounted again beside its launcher.
void wrap_image_compiler(Workspace& workspace, ScriptRun& launch) {
  const bool is_cuda = workspace.target()->toolchain.backend == variant::Backend::cuda;
  const fs::path compiler = workspace.toolkit().home / (is_cuda ? "bin/nvcc" : "bin/hipcc");
  cache::Key key("image compiler 2");
  key.add("image", workspace.runner().system().image_digest).add("compiler", compiler.string());
  const auto copy_out = [&](const fs::path& folder) {
    const MountedFolder out = workspace.mounted_folder(folder, "out", runner::Mount::Access::read_write);
    const std::string script = fmt::format("readlink -f {0} >path && cp -L {0} real", shell_quote(compiler.string()));
    workspace.run({.title = "copying the image's compiler",
                   .script = {.text = script},
                   .mounts = {out.mount()},
                   .folder = out.seen_as});
  };
  const cache::Entry entry = cache::Store(workspace.settings().cache, "programs").obtain_sealed(key, copy_out);
  const fs::path copy = workspace.new_folder("image-compiler");
  copy_tree(entry.folder, copy, {.hard_links = true});
  const fs::path path = trim(read_file(copy / "path"));
  launch.mounts.push_back({.source = workspace.notes().folder / "launcher", .target = path});
  launch.mounts.push_back({.source = copy / "real", .target = real_compiler(path)});
}

/// One of the two variables, or else a folder of the shared cache.
std::optional<compiling::RemoteCache> remote_steps(Workspace& workspace) {
  const Settings& settings = workspace.settings();
  for (const std::string name : {"PKGBUILD_REMOTE_CACHE", "CCACHE_REMOTE_STORAGE"}) {
    try {
      auto remote =
          compiling::read_remote_cache(name, settings.environment, settings.network_settings, workspace.reporter());
      if (remote) return remote;
    } catch (const InputError& error) {
      workspace.reporter().warning({}, fmt::format("{} is not used: {}", name, error.what()));
    }
  }
  if (settings.shared_cache == settings.cache) return std::nullopt;
  return compiling::RemoteCache{.storage = {.folder = settings.shared_cache / "steps"}};
}

void use_remote_steps(Workspace& workspace, const compiling::RemoteCache& remote, ScriptRun& launch,
                      launcher::Session& session) {
  using enum runner::Mount::Access;
  const cache::RemoteStorage& storage = remote.storage;
  if (!storage.url.empty()) {
    launch.storage_helper = std::make_shared<cache::StorageHelper>(storage, remote.network, workspace.reporter());
  }
  const fs::path folder = storage.url.empty() ? storage.folder : launch.storage_helper->socket().parent_path();
  fs::create_directories(folder);
  const MountedFolder place = workspace.mounted_folder(
      folder, "remote-cache", storage.read_only && storage.url.empty() ? read_only : read_write);
  launch.mounts.push_back(place.mount());
  if (storage.url.empty()) {
    session.remote_folder = place.seen_as;
  } else {
    session.remote_socket = place.seen_as / launch.storage_helper->socket().filename();
  }
  session.remote_is_read_only = storage.read_only;
  session.remote_is_flat = storage.flat;
}

/// Holds how many calls the last build of these sources made.
fs::path calls_file(const Workspace& workspace) {
  const fs::path name = workspace.notes().folder / "project";
  return workspace.settings().cache / "last-keys" / ("calls-" + digest(read_file_if_readable(name)));
}

std::size_t expected_calls(const Workspace& workspace, const ScriptRun& launch) {
  if (const auto last = parse_integer(read_file_if_readable(calls_file(workspace)))) return *last;
  const auto work = std::ranges::find(launch.mounts, launch.folder, &runner::Mount::target);
  if (work == launch.mounts.end()) return 0;
  return std::ranges::count_if(list_files(work->source), [](const std::string& file) {
    return launcher::ends_with_any(file, {".c", ".cc", ".cpp", ".cu", ".hip"}) && !file.contains("test") &&
           !file.contains("example") && !file.contains("third_party");
  });
}

}  // namespace

std::string wrapper_digest() {
  static const std::string known = [] {
    const MappedFile program(launcher_program());
    const binary::Elf elf = binary::read_elf(program.bytes(), launcher_program().native());
    const binary::Section* build_id = elf.section(".note.gnu.build-id");
    return digest(build_id != nullptr ? build_id->bytes : program.bytes());
  }();
  return known;
}

void wrap_compilers(const MountedFolder& prefix) {
  static const Regex compiler_name(
      R"(nvcc|hipcc|clang-\d+|\w+-(?:conda(?:_\w+)?-linux-gnu|w64-mingw32)-(?:gcc|cc|g\+\+|c\+\+))");
  if (!fs::is_directory(prefix.folder / "bin")) return;
  for (const std::string& name : list_files(prefix.folder / "bin")) {
    const fs::path file = prefix.folder / "bin" / name;
    if (!compiler_name.full_match(name) || fs::is_symlink(file) || !binary::is_elf_file(file)) continue;
    if (fs::exists(real_compiler(file)) && digest_file(file) == digest_file(launcher_program())) continue;
    fs::rename(file, real_compiler(file));
    fs::copy_file(launcher_program(), file);
  }
}

void use_compiler_cache(Workspace& workspace, const Prefix& tools, ScriptRun& launch) {
  const Settings& settings = workspace.settings();
  const MountedFolder notes = workspace.notes();
  remove_tree(notes.folder / "bin");
  for (const char* name : {"bin", "ninja", launcher::offers_folder}) fs::create_directory(notes.folder / name);
  write_file(notes.folder / "ninja/ninja", "", 0777);
  fs::copy_file(launcher_program(), notes.folder / "launcher", fs::copy_options::skip_existing);
  write_file(notes.folder / "project",
             value_or(launch.variables, "PKG_NAME") + (uses_gpu(workspace.target()) ? " gpu" : ""));
  if (!workspace.runner().system().image.empty() && !workspace.toolkit().home.empty() &&
      !workspace.supplied_toolkit()) {
    wrap_image_compiler(workspace, launch);
  }
  Strings names{"clang", "clang++"};
  const auto is_gcc = [](const spec::Record& record) { return record.name.starts_with("gcc_impl_"); };
  if (std::ranges::none_of(tools.records, is_gcc)) append(names, {"cc", "c++", "gcc", "g++"});
  launch.preamble += std::string(steady_flags) + fmt::format(system_compilers, join(names, " "));

  launch.last_preamble += ninja_with_jobs;

  const MountedFolder store =
      workspace.mounted_folder(settings.cache / "steps", "steps", runner::Mount::Access::read_write);
  fs::create_directories(store.folder);
  const Resources machine = compiling::granted_resources(settings.environment);
  const std::string machine_name = fmt::format("{} {} {} {}", process_space(), machine.cores, machine.memory,
                                               value_or(settings.environment, "SLURM_JOB_ID"));
  // The rest is for pkgbuild, the build system and whatever else runs.
  const std::uint64_t reserve = std::min<std::uint64_t>(machine.memory / 8, std::uint64_t{4} << 30U);
  launcher::Session session{.store = store.seen_as,
                            .uses_cache = !settings.no_cache,
                            .budget_file = store.seen_as / fmt::format("budget-{:.16}.lock", digest(machine_name)),
                            .cores = machine.cores,
                            .memory = machine.memory - reserve,
                            .jobs = settings.jobs,
                            .jobs_elsewhere = compiling::cores_elsewhere(settings.environment)};
  if (const auto remote = settings.no_cache ? std::nullopt : remote_steps(workspace)) {
    use_remote_steps(workspace, *remote, launch, session);
  }
  save_session(session, notes.folder);
  launch.mounts.insert(launch.mounts.end(), {store.mount(), notes.mount()});
  launch.variables[launcher::session_variable] = notes.seen_as;
}

std::unique_ptr<compiling::Watch> watch_compilers(Workspace& workspace, const ScriptRun& launch,
                                                  const runner::Invocation& invocation) {
  if (!launch.variables.contains(launcher::session_variable)) return nullptr;
  const Settings& settings = workspace.settings();
  const fs::path folder = workspace.notes().folder;
  std::unique_ptr<compiling::OtherNodes> other_nodes;
  if (compiling::cores_elsewhere(settings.environment) != 0) {
    other_nodes = std::make_unique<compiling::OtherNodes>(folder, workspace.new_folder("nodes"), workspace.runner(),
                                                          invocation, settings.environment, workspace.reporter());
  }
  const compiling::Watch::Request request{folder, expected_calls(workspace, launch), settings.explain};
  return std::make_unique<compiling::Watch>(request, std::move(other_nodes), workspace.reporter());
}

std::optional<compiling::Activity> finish_compiling(const Workspace& workspace) {
  compiling::Activity activity(workspace.notes().folder);
  if (activity.update().empty()) return std::nullopt;
  write_file(calls_file(workspace), std::to_string(activity.calls()));
  return activity;
}

}  // namespace pkgbuild::workspace
