#include "crates.hpp"

#include "pip.hpp"
#include "pkgbuild/base/escape.hpp"

namespace pkgbuild::workspace {

void fetch_crates(Workspace& workspace, const Strings& manifests, ScriptRun& launch) {
  using enum runner::Mount::Access;
  const Settings& settings = workspace.settings();
  const MountedFolder crates = workspace.new_mounted_folder("crates");
  launch.mounts.push_back(crates.mount());
  ScriptRun fetch = launch;
  launch.final_variables.emplace("CARGO_HOME", crates.seen_as);

  const auto share = [&](const fs::path& path, const std::string& variable, runner::Mount::Access access) {
    if (!fs::exists(path)) return;
    const MountedFolder place =
        workspace.mounted_folder(fs::canonical(path), lower(variable) + path.extension().string(), access);
    fetch.mounts.push_back(place.mount());
    fetch.final_variables[variable] = place.seen_as;
  };
  const cache::Entry downloads =
      cache::Store(settings.cache, "crates").obtain(cache::Key("crates 1"), [](const fs::path&) {});
  share(downloads.folder, "CARGO_HOME", read_write);
  share(settings.network_settings.ca_file, "CARGO_HTTP_CAINFO", read_only);
  const fs::path home =
      value_or(settings.environment, "CARGO_HOME", value_or(settings.environment, "HOME") + "/.cargo");
  share(home / "config.toml", "PKGBUILD_CARGO_CONFIG", read_only);
  use_network(fetch, settings.network_settings);
  fetch.title = "fetching the Rust crates";
  Strings arguments = {crates.seen_as};
  append(arguments, manifests);
  fetch.script.text = R"(bash "$PKGBUILD_WHEEL_TOOLS/fetch-crates.sh" )" + shell_join(arguments);
  workspace.run(fetch);
}

}  // namespace pkgbuild::workspace
