#pragma once

#include "context.hpp"
#include "env/linked_copy.hpp"
#include "log.hpp"
#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/cache/remote.hpp"
#include "pkgbuild/cache/store.hpp"
#include "pkgbuild/recipe/output.hpp"
#include "spec/platform.hpp"
#include "supplied_toolkit.hpp"
#include "toolkit/probe.hpp"

namespace pkgbuild::workspace {

/// A folder on this machine, and where scripts see it.
struct MountedFolder {
  fs::path folder;
  fs::path seen_as;
  runner::Mount::Access access = runner::Mount::Access::read_write;

  [[nodiscard]] runner::Mount mount() const { return {.source = folder, .target = seen_as, .access = access}; }
};

/// An installed conda environment.
struct Prefix : MountedFolder {
  /// In a cross build the host's programs cannot run, and in its tests QEMU runs them. Wine always runs Windows'.
  enum class Programs { native, foreign, emulated, windows };

  env::Records records;
  /// Keeps a cached environment from being cleaned away while `folder` is that very one.
  std::shared_ptr<cache::Entry> cached;
  Programs programs = Programs::native;

  /// Null if it is not installed.
  [[nodiscard]] const spec::Record* find(std::string_view name) const;
  /// "3.12" and "lib/python3.12/site-packages"; empty without Python.
  [[nodiscard]] std::string python_version() const;
  [[nodiscard]] std::string site_packages() const;
};

/// A change to a variable that holds a list, such as PATH.
struct VariableChange {
  enum class Kind { prepend, append };

  Kind kind = Kind::prepend;
  std::string name;
  std::string value;
  char separator = ':';
};

/// One run of a script.
struct ScriptRun {
  /// Such as "the build script", for the log and for errors.
  std::string title;
  recipe::Script script;
  /// Mounted, and activated in this order. The last is first on PATH.
  std::vector<Prefix> prefixes;
  std::vector<runner::Mount> mounts;
  /// Where it starts, as it sees it. Empty: its temporary folder.
  fs::path folder;
  /// Activation scripts see these, and may change them.
  Environment variables;
  /// Set after activation.
  Environment final_variables;
  /// Bash that runs after that, before the script.
  std::string preamble;
  /// Made last, in this order.
  std::vector<VariableChange> changes;
  /// Bash that runs after those.
  std::string last_preamble;
  bool network = false;
  bool gpus = false;
  /// Opens a shell instead of running the script.
  bool interactive = false;
  /// Serves the script's compilers for as long as a copy of this launch exists.
  std::shared_ptr<cache::StorageHelper> storage_helper;
};

/// What a Workspace is for.
struct WorkspaceRequest {
  std::optional<variant::Target> target;
  /// `__cuda` where there is no target to give it.
  std::string cuda_version;
  Strings channels;
  /// Whether the runner must be the one that has the target's toolkit.
  bool needs_toolkit = true;
  /// Empty for the build platform.
  std::string host_platform;
  /// Match specs of what will be installed, for the libraries that a toolkit from wheels or archives must bring.
  Strings requirements;
  /// Whether scripts run the host platform's programs, as tests do.
  bool for_tests = false;
  /// In place of the one that the settings call for.
  const runner::Runner* runner = nullptr;
  /// The parts of a toolkit that was chosen before, as `BuildSpec::toolkit`. Its wheels are taken again.
  StringMap toolkit_parts;
  /// The same for each build of a package and variant. Empty for a workspace that compiles nothing.
  std::string identity;
};

/// That of the system which QEMU's programs see, and so the newest that a cross build's packages may need.
inline constexpr std::string_view emulated_glibc = "2.39";

struct Emulation {
  /// Empty where the machine's own binfmt_misc starts it.
  fs::path qemu;
  MountedFolder root;
};

/// One job's runner, channels and temporary folder, and the means to make environments and run scripts there.
class Workspace {
 public:
  Workspace(Context& context, WorkspaceRequest request, Log& log);

  [[nodiscard]] const Settings& settings() const { return context_.settings(); }
  [[nodiscard]] const std::optional<variant::Target>& target() const { return request_.target; }
  [[nodiscard]] const runner::Runner& runner() const { return runner_; }
  [[nodiscard]] env::Repository& repository() const { return repository_; }
  [[nodiscard]] Log& log() const { return log_; }
  /// For what concerns this run and not the job's packages.
  [[nodiscard]] Reporter& reporter() const { return context_.reporter(); }
  [[nodiscard]] spec::Platforms platforms() const;
  [[nodiscard]] bool is_cross() const { return platforms().host != platforms().build; }
  [[nodiscard]] bool is_for_windows() const { return platforms().host.is_windows(); }
  [[nodiscard]] bool uses_msvc() const { return is_for_windows() && !settings().msvc.empty(); }
  /// Whether tests get GPUs. Wine has no NVIDIA driver.
  [[nodiscard]] bool has_gpus() const { return settings().gpus && !is_for_windows(); }
  void emulate_with(Emulation emulation) { emulation_ = std::move(emulation); }
  /// The folder of the compiler launchers' session.
  [[nodiscard]] MountedFolder notes() const;
  /// Empty where the toolkit is among the build's conda packages. The first call checks its version.
  const toolkit::Installed& toolkit();
  [[nodiscard]] const std::optional<SuppliedToolkit>& supplied_toolkit() const { return supplied_; }
  /// Supplies the toolkit with these components too.
  void supply_components(const Strings& names);
  /// Gives a build's script that toolkit.
  void use_toolkit(ScriptRun& launch);

  /// An empty folder that goes with the workspace.
  fs::path new_folder(std::string_view name);
  /// The same, which isolated scripts see as /pkgbuild/NAME.
  MountedFolder new_mounted_folder(std::string_view name);
  /// Where scripts see an existing folder.
  [[nodiscard]] MountedFolder mounted_folder(const fs::path& folder, std::string_view name,
                                             runner::Mount::Access access) const;

  /// From now on solves prefer this package to any other of its name, version and build. It need have no file yet.
  void offer(const spec::Record& record);
  /// The same for a conda package's file. Returns its record.
  spec::Record offer_file(const fs::path& file);
  /// Later solves pretend a GPU on which this package can be installed.
  void suit(const spec::Record& tested) { tested_ = tested; }
  /// The offered package, or the output folder's, that a lock file means. Throws InputError if there is none.
  spec::Record find_local(const spec::Record& locked);
  enum class Side { build, host };
  /// `purpose` is "build", "host" and so on.
  env::Records solve(std::string purpose, Strings specs, Side side = Side::host);

  enum class Use {
    /// $BUILD_PREFIX, or tools for tests: what scripts write there is not kept.
    tools,
    /// The same, with the folders of an installed CUDA toolkit.
    tools_as_toolkit,
    /// $PREFIX, padded to 255 characters.
    host,
    /// $PREFIX that is $BUILD_PREFIX as well.
    host_with_tools,
    test,
  };
  /// Installs the packages, runs their link scripts and compiles their bytecode, or reuses a prefix where that is done.
  Prefix install(env::Records records, Use use);

  /// Throws Failure, with the output that matters, unless the script succeeds.
  void run(const ScriptRun& launch);
  runner::Outcome try_run(const ScriptRun& launch);
  [[noreturn]] void fail(const ScriptRun& launch, const runner::Outcome& outcome) const;

 private:
  /// Made when it is first needed: a workspace that only solves has none.
  [[nodiscard]] const fs::path& folder() const;
  /// Null if no such package is.
  [[nodiscard]] const spec::Record* offered(const spec::Record& record) const;
  [[nodiscard]] StringMap virtual_packages(Side side) const;
  /// Installs `records` into the prefix, and does what is left to do in the runner.
  void add_packages(const Prefix& prefix, const env::Records& records, Use use);

  Context& context_;
  WorkspaceRequest request_;
  Log& log_;
  const runner::Runner& runner_;
  env::Repository& repository_;
  mutable std::optional<TemporaryFolder> folder_;
  /// After `folder_`, so that they go back to the cache before it is removed.
  std::vector<std::unique_ptr<env::LinkedCopy>> linked_copies_;
  int folders_made_ = 0;
  std::optional<toolkit::Installed> toolkit_;
  std::optional<SuppliedToolkit> supplied_;
  /// Its copy with the compiler wrapped.
  std::optional<MountedFolder> toolkit_copy_;
  std::optional<Emulation> emulation_;
  /// By platform.
  std::map<std::string, env::Records> in_output_folders_;
  /// By subdir and stem.
  std::map<std::pair<std::string, std::string>, spec::Record> offered_;
  spec::Record tested_;
};

}  // namespace pkgbuild::workspace
