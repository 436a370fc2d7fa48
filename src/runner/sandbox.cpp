#include "base/account.hpp"
#include "gpus.hpp"
#include "local.hpp"
#include "overlay.hpp"
#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/base/installation.hpp"
#include "pkgbuild/runner/kinds.hpp"
#include "remembered.hpp"

namespace pkgbuild::runner {
namespace {

/// Not root, so that tar does not try to restore owners, and the same for every caller, so that builds repeat.
constexpr unsigned builder_id = 1000;

void share_system(Strings& options, const Invocation& invocation) {
  append(options, {"--ro-bind", "/usr", "/usr", "--proc", "/proc", "--dev", "/dev", "--dir", "/var/tmp"});
  for (const fs::path folder : {"/bin", "/sbin", "/lib", "/lib32", "/lib64"}) {
    if (fs::is_symlink(folder)) {
      append(options, {"--symlink", fs::read_symlink(folder), folder});
    } else {
      append(options, {"--ro-bind-try", folder, folder});
    }
  }
  Strings shared{"/etc/alternatives",      "/etc/ld.so.cache", "/etc/ld.so.conf",   "/etc/ld.so.conf.d",
                 "/etc/nsswitch.conf",     "/etc/hosts",       "/etc/os-release",   "/etc/protocols",
                 "/etc/services",          "/etc/ssl/certs",   "/etc/pki/ca-trust", "/etc/pki/tls/certs",
                 "/sys/devices/system/cpu"};
  if (invocation.network) shared.emplace_back("/etc/resolv.conf");
  if (invocation.gpus) append(shared, {"/sys", "/opt/rocm"});
  for (const std::string& path : shared) append(options, {"--ro-bind-try", path, path});

  if (invocation.gpus) {
    for (const fs::path& device : gpu_devices(invocation.gpu_vendor)) append(options, {"--dev-bind", device, device});
  } else if (fs::is_directory("/usr/local")) {
    // A toolkit or library that somebody installed there must not find its way into a package.
    append(options, {"--tmpfs", "/usr/local"});
  }
}

void add_mounts(Strings& options, const Invocation& invocation) {
  std::vector<Mount> mounts = invocation.mounts;
  std::ranges::copy(account_files(invocation.scratch, builder_id, builder_id, value_or(invocation.environment, "HOME")),
                    std::back_inserter(mounts));
  for (std::size_t index = 0; index < mounts.size(); ++index) {
    const Mount& mount = mounts[index];
    if (!is_overlay(mount)) {
      append(options, {mount.access == Mount::Access::read_only ? "--ro-bind" : "--bind", mount.source, mount.target});
      continue;
    }
    const fs::path work = invocation.scratch / fmt::format("work-{}", index);
    fs::create_directories(work);
    fs::create_directories(upper_folder(invocation, index));
    append(options, {"--overlay-src", mount.source, "--overlay", upper_folder(invocation, index), work, mount.target});
  }
}

/// What decides whether the sandbox and its overlays work. A trial that passed is not repeated while this is unchanged.
std::string trial_conditions(const std::string& program, const fs::path& scratch) {
  std::error_code unknown;
  std::string text = fmt::format("{} {} {}\n", program, scratch.string(), effective_user_id());
  for (const char* link : {"/proc/self/ns/user", "/proc/self/ns/mnt"}) text += fs::read_symlink(link, unknown).string();
  for (const char* file : {"kernel/random/boot_id", "user/max_user_namespaces", "kernel/unprivileged_userns_clone",
                           "kernel/apparmor_restrict_unprivileged_userns"}) {
    text += read_file_if_readable(fs::path("/proc/sys") / file);
  }
  for (const std::string& line : lines(read_file_if_readable("/proc/self/status"))) {
    if (line.starts_with("Seccomp")) text += line;
  }
  return text;
}

class SandboxRunner final : public Runner {
 public:
  /// Tries an overlay first: they need Linux 5.11, and a filesystem that is neither NFS nor an overlay itself.
  explicit SandboxRunner(const fs::path& scratch) : program_(helper_program("bwrap")) {
    const auto try_overlay = [&] { return overlay_fault(*this, scratch) ? "" : "works"; };
    has_overlays_ = !remembered(scratch, {trial_conditions(program_, scratch)}, try_overlay).empty();
    if (has_overlays_) return;
    if (const auto fault = fault_without_overlays(scratch)) {
      throw SandboxUnavailable("the sandbox cannot start: " + *fault,
                               "allow unprivileged user namespaces, or use --runner docker or --runner host");
    }
  }

  [[nodiscard]] std::string_view name() const override { return "sandbox"; }
  [[nodiscard]] bool isolated() const override { return true; }
  [[nodiscard]] bool has_overlays() const override { return has_overlays_; }
  [[nodiscard]] System system() const override { return local_system("/usr/bin:/bin:/usr/sbin:/sbin"); }

  [[nodiscard]] Outcome run(const Invocation& invocation) const override {
    const std::string id = std::to_string(builder_id);
    Strings options{program_, "--unshare-all", "--unshare-user", "--die-with-parent", "--uid", id, "--gid", id};
    append(options, {"--hostname", "localhost", "--chdir", invocation.folder.empty() ? "/" : invocation.folder});
    if (invocation.network) options.emplace_back("--share-net");
    share_system(options, invocation);
    add_mounts(options, invocation);
    options.emplace_back("--");
    append(options, invocation.arguments);

    // Variables are inherited, not passed as options, which any user of the machine could read.
    Command command = command_for(invocation, std::move(options));
    command.environment = invocation.environment;
    const Outcome outcome = run_locally(command);
    merge_overlays(invocation);
    return outcome;
  }

 private:
  [[nodiscard]] std::optional<std::string> fault_without_overlays(const fs::path& scratch) const {
    const TemporaryFolder folder(scratch);
    std::string output;
    const Outcome outcome = run({.arguments = {"/bin/sh", "-c", ":"},
                                 .on_output = [&](std::string_view bytes) { output += bytes; },
                                 .scratch = folder.path()});
    if (outcome.status == 0) return std::nullopt;
    return std::string(trim(output));
  }

  std::string program_;
  bool has_overlays_ = true;
};

}  // namespace

std::unique_ptr<Runner> make_sandbox_runner(const fs::path& scratch) {
  return std::make_unique<SandboxRunner>(scratch);
}

std::unique_ptr<Runner> start_sandbox(const Request& request) {
  return make_sandbox_runner(request.scratch);
}

}  // namespace pkgbuild::runner
