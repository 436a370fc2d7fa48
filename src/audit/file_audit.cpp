#include "pkgbuild/audit/file_audit.hpp"

#include "cover.hpp"
#include "examine.hpp"
#include "pkgbuild/archive/read.hpp"
#include "pkgbuild/base/folders.hpp"

namespace pkgbuild::audit {
namespace {

std::optional<Machine> asked_machine(const FileOptions& options, const Catalog& catalog) {
  if (options.gpu.empty() && options.driver.empty()) return std::nullopt;
  if (options.gpu.empty()) throw InputError("--driver needs --gpu");
  Machine machine{.gpu = catalog.find_gpu(options.gpu)};
  if (options.driver.empty()) return machine;
  if (machine.gpu.starts_with("gfx")) throw InputError("--driver is for NVIDIA's GPUs only");
  machine.driver = catalog.find_driver(options.driver);
  return machine;
}

Inventory single_file(const fs::path& file) {
  if (!fs::is_regular_file(file) || !binary::may_hold_device_code(File::open_to_read(file).read_at(0, 1024))) {
    throw InputError({.file = file}, "not a package or a compiled file, or cut off in its first bytes",
                     "audit takes a conda package, wheel, shared or static library, program or Windows DLL");
  }
  return {.binaries = {read_binary(file, file, Depth::sample)}};
}

}  // namespace

Report audit_file(const fs::path& file, const FileOptions& options) {
  validate_waivers(options.waivers);
  const Catalog catalog(variant::list_toolchains(options.config_folders));
  const std::optional<Machine> machine = asked_machine(options, catalog);
  if (!fs::exists(file)) throw InputError({.file = file}, "no such file");

  std::optional<TemporaryFolder> unpacked;
  if (!fs::is_directory(file) && archive::package_format(file)) archive::extract(file, unpacked.emplace().path());
  const fs::path& root = unpacked ? unpacked->path() : file;
  Claims claims = fs::is_directory(root) ? read_claims(root, file.filename()) : Claims{};
  if (options.toolchain) claims.label = {.backend = options.toolchain->backend, .version = options.toolchain->version};
  append(claims.waivers, options.waivers);
  const Inventory inventory = fs::is_directory(root) ? take_inventory(root, Depth::sample) : single_file(file);

  Report report = examine({.claims = claims, .inventory = inventory, .catalog = catalog});
  if (machine) report.prediction = predict(inventory.binaries, *machine, catalog);
  return report;
}

}  // namespace pkgbuild::audit
