#include "probe.hpp"

#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/base/regex.hpp"
#include "pkgbuild/cache/store.hpp"
#include "runner/remembered.hpp"

namespace pkgbuild::toolkit {
namespace {

// $1 is the compiler's name, and $2 the usual home. An image may have several toolkits, so the one of the wanted
// version, $3, comes first.
constexpr std::string_view probe_script = R"sh(
for compiler in {"$2-$3"{,.*},"$2/core-$3"}"/bin/$1" "${CUDA_HOME:-${ROCM_PATH:-$2}}/bin/$1" "$2/bin/$1" "$(command -v "$1")"; do
  [ -x "$compiler" ] || continue
  home=$(cd "${compiler%/*}/.." && pwd -P)
  echo "home=$home"
  for stub in "$home"/{lib64,lib,lib/*-linux-gnu}/stubs/libcuda.so; do
    [ -e "$stub" ] && echo "stub=$stub"
  done
  [ -f "$home/.info/version" ] && echo "rocm=$(<"$home/.info/version")"
  HIP_PLATFORM=amd exec "$compiler" --version
done
)sh";

std::string field(const std::string& answer, std::string_view pattern) {
  const auto match = Regex(pattern).search(answer);
  return match ? (*match)[1] : "";
}

/// In `supplied` if it is given, and otherwise in the runner's own system.
Installed ask_compiler(const runner::Runner& runner, const variant::Toolchain& toolchain, const fs::path& scratch,
                       const std::vector<runner::Mount>& supplied) {
  const bool cuda = toolchain.backend == variant::Backend::cuda;
  const std::string compiler = cuda ? "nvcc" : "hipcc";
  const runner::System system = runner.system();
  const std::string usual_home = cuda ? "/usr/local/cuda" : "/opt/rocm";
  std::string answer;
  const runner::Outcome outcome = runner.run({
      .arguments = {"bash", "-c", std::string(probe_script), "probe", compiler,
                    supplied.empty() ? usual_home : supplied.front().target.string(), toolchain.version},
      .folder = "/",
      .environment = {{"PATH", system.path}},
      .mounts = supplied,
      .on_output = [&](std::string_view text) { answer += text; },
      .scratch = scratch,
  });

  std::string place = system.image.empty() ? "this machine" : "the image " + system.image;
  std::string hint = fmt::format("name an image that has {} with --image, or in your own copy of {}/{}.yaml",
                                 label(toolchain), backend_name(toolchain.backend), toolchain.version);
  if (!supplied.empty()) {
    place = fmt::format("the toolkit from its {}", source_name(toolchain.source));
    hint = "name that release's in " + toolchain.file.string();
  }
  const std::string home = field(answer, "(?m)^home=(.+)$");
  if (home.empty() && outcome.status <= 1) throw Failure(fmt::format("{} has no {}", place, compiler), hint);
  const std::string version = field(answer, cuda ? R"(, release (\d+\.\d+))" : R"(HIP version: (\d+\.\d+))");
  if (version.empty()) {
    throw Failure(fmt::format("{} in {} does not tell its version:\n{}", compiler, place, trim(answer)), hint);
  }
  // From ROCm 10 on, HIP has numbers of its own.
  const std::string rocm = cuda ? "" : field(answer, R"((?m)^rocm=(\d+\.\d+))");
  if (version != compiler_version(toolchain) && rocm != toolchain.version) {
    throw Failure(fmt::format("wanted {}, but {} has {} {}", label(toolchain), place, compiler, version), hint);
  }
  return {.home = home, .driver_stub = field(answer, "(?m)^stub=(.+)$")};
}

}  // namespace

Installed probe(const runner::Runner& runner, const variant::Toolchain& toolchain, const fs::path& scratch) {
  return ask_compiler(runner, toolchain, scratch, {});
}

void check_supplied_nvcc(const runner::Runner& runner, const variant::Toolchain& toolchain, const runner::Mount& home,
                         const fs::path& scratch) {
  ask_compiler(runner, toolchain, scratch, {home});
}

Installed probe_once(const runner::Runner& runner, const variant::Toolchain& toolchain, const fs::path& cache) {
  const fs::path scratch = cache::scratch_folder(cache);
  const std::string image = runner.system().image_digest;
  const Strings question{image, label(toolchain), toolchain.hip_version, std::string(probe_script)};
  const Strings paths = split(runner::remembered(image.empty() ? "" : scratch, question,
                                                 [&] {
                                                   const Installed toolkit =
                                                       probe(runner, toolchain, TemporaryFolder(scratch).path());
                                                   return toolkit.home.string() + "\n" + toolkit.driver_stub.string();
                                                 }),
                              '\n');
  return {.home = paths.at(0), .driver_stub = paths.at(1)};
}

}  // namespace pkgbuild::toolkit
