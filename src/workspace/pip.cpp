#include "pip.hpp"

#include <algorithm>

#include "cache/hold.hpp"
#include "pkgbuild/base/digest.hpp"
#include "pkgbuild/base/escape.hpp"
#include "pkgbuild/base/installation.hpp"
#include "pkgbuild/base/regex.hpp"
#include "pkgbuild/spec/pep440.hpp"
#include "pkgbuild/spec/wheel_name.hpp"
#include "pkgbuild/wheel/unpacked.hpp"
#include "wheel/pip_report.hpp"

namespace pkgbuild::workspace {
namespace {

using Access = runner::Mount::Access;

/// An index changes, so a choice of versions is good for the hour in which this process began to make such choices.
std::string freshness(bool no_cache) {
  static const auto start = std::chrono::system_clock::now().time_since_epoch();
  return std::to_string(no_cache ? start.count() : std::chrono::floor<std::chrono::hours>(start).count());
}

/// Changes whenever a file at or below `path` does.
std::string stamp(const fs::path& path) {
  Hasher hasher;
  for (const std::string& name : fs::is_directory(path) ? list_files(path) : Strings{""}) {
    const fs::path file = name.empty() ? path : path / name;
    std::error_code missing;
    const auto time = fs::last_write_time(file, missing).time_since_epoch().count();
    hasher.update(fmt::format("{} {} {}\n", name, fs::file_size(file, missing), time));
  }
  return hasher.hex();
}

/// By file name. A wheel for another toolkit would satisfy pip just as well, so those are left out.
std::vector<fs::path> wheels_on_offer(const Workspace& workspace, std::string_view project,
                                      std::vector<fs::path> files) {
  std::vector<fs::path> folders = workspace.settings().upstream_folders;
  folders.push_back(workspace.settings().output_folder);
  for (const fs::path& folder : folders) {
    std::error_code missing;
    for (const fs::path& file : fs::directory_iterator(folder / "wheels", missing)) files.push_back(file);
  }
  const std::string label = workspace.target() ? variant::local_version(workspace.target()->toolchain) : "cpu";
  std::map<std::string, fs::path> wheels;
  for (const fs::path& file : files) {
    const auto name = spec::try_parse_wheel_name(file.filename().string());
    if (!name || !name->variant.empty() || name->name == spec::escape_project_name(project)) continue;
    const std::string local = spec::parse_python_version(name->version).local;
    if (local.empty() || (local + ".").starts_with(label + ".")) wheels.emplace(file.filename(), file);
  }
  return wheels | std::views::values | std::ranges::to<std::vector>();
}

/// Otherwise pip would prefer an index's release to tonight's, or a higher version left in the output folder.
std::string upstream_constraints(const Settings& settings) {
  std::string text;
  std::set<std::string> seen;
  for (const std::string& file : settings.upstream_wheels) {
    const spec::WheelName name = spec::parse_wheel_name(file);
    if (seen.insert(name.name).second) text += fmt::format("{}=={}\n", name.name, spec::public_version(name.version));
  }
  return text;
}

/// Such as NVIDIA's: they are large, and the same for every Python.
bool is_native_only(const PipPackage& package) {
  const auto name = spec::try_parse_wheel_name(package.file_name);
  return name && name->abi == "none" && name->platform != "any";
}

/// pip does not take one manylinux tag for the older ones too.
Strings platform_options(const std::string& machine) {
  if (machine.empty()) return {};
  if (machine == windows_machine) return {"--only-binary=:all:", "--platform=" + machine};
  Strings flags{"--only-binary=:all:", "--platform=linux_" + machine, "--platform=manylinux2014_" + machine};
  for (int minor = 17; fmt::format("2.{}", minor) <= emulated_glibc; ++minor)
    flags.push_back(fmt::format("--platform=manylinux_2_{}_{}", minor, machine));
  return flags;
}

cache::Entry pip_downloads(const Workspace& workspace) {
  const cache::Store store(workspace.settings().cache, "pip-downloads");
  return store.obtain(cache::Key("pip downloads 1"), [](const fs::path&) {});
}

}  // namespace

Pip::Pip(Workspace& workspace, Python python, std::string_view project, const std::vector<fs::path>& siblings)
    : workspace_(workspace),
      python_(std::move(python)),
      pip_settings_(read_pip_settings(workspace.settings().environment, workspace.settings().indexes,
                                      workspace.settings().network_settings)),
      offered_(wheels_on_offer(workspace, project, siblings)) {}

Strings Pip::python_identity() const {
  const auto python = std::ranges::find(python_.records, "python", &spec::Record::name);
  if (python != python_.records.end()) return {python->stem(), python->subdir, python_.machine};
  return {python_.in_image, workspace_.runner().system().image_digest};
}

cache::Key Pip::resolution_key(const Strings& requirements) const {
  cache::Key key("pip resolution 1");
  key.add("requirements", digest(join(requirements, "\n"))).add("time", freshness(workspace_.settings().no_cache));
  key.add("python", python_identity()).add("glibc", workspace_.runner().system().glibc);
  key.add("constraints", upstream_constraints(workspace_.settings()));
  key.add("image's packages", python_.with_image_packages ? "yes" : "no");
  for (const spec::Record& record : python_.records) key.add("conda " + record.name, record.stem());
  for (const fs::path& file : offered_) key.add("offered " + file.filename().string(), digest_file(file));
  for (const auto& [name, values] : pip_settings_) {
    Strings states;
    for (const std::string& value : values) {
      const auto path = local_path(name, value);
      states.push_back(path ? path->string() + " " + stamp(*path) : digest(value));
    }
    key.add("setting " + name, states);
  }
  return key;
}

std::vector<PipPackage> Pip::resolve(const Strings& requirements) {
  if (requirements.empty()) return {};
  const auto ask_pip = [&](const fs::path& entry) {
    const fs::path folder = workspace_.new_folder("pip");
    Strings arguments = {"pip",         "install",         "--dry-run",    "--report",
                         "report.json", "--prefer-binary", "--constraint", "constraints.txt"};
    write_file(folder / "constraints.txt", upstream_constraints(workspace_.settings()));
    if (!python_.in_image.empty() && !python_.with_image_packages) arguments.emplace_back("--ignore-installed");
    append(arguments, platform_options(python_.machine));
    arguments.emplace_back("--");
    append(arguments, requirements);
    run("resolving the pip requirements", arguments, folder);
    write_file(entry / "packages.json", wheel::summarize_pip_report(Json::load(folder / "report.json")).dump(1));
  };
  const cache::Store store(workspace_.settings().cache, "pip-resolutions");
  const Json listed = Json::load(store.obtain(resolution_key(requirements), ask_pip).folder / "packages.json");
  std::vector<PipPackage> packages;
  for (const Json& row : listed.array()) {
    const Strings cells = row.strings();
    packages.push_back({.requirement = cells.at(0), .file_name = cells.at(1), .sha256 = cells.at(2)});
  }
  return packages;
}

cache::Key Pip::package_key(const PipPackage& package) const {
  cache::Key key("pip package 1");
  key.add("requirement", redact(package.requirement)).add("file", Strings{package.file_name, package.sha256});
  if (!is_native_only(package)) key.add("python", python_identity());
  return key;
}

void Pip::install(const std::vector<PipPackage>& packages, const fs::path& site) {
  const cache::Store store(workspace_.settings().cache, "pip-packages");
  std::vector<cache::Entry> entries;
  std::map<std::string, PipPackage> missing;
  for (const PipPackage& package : packages) {
    workspace_.log().detail("pip: " + package.requirement);
    if (auto entry = store.find(package_key(package))) {
      entries.push_back(std::move(*entry));
    } else {
      missing.emplace(package_key(package).digest(), package);
    }
  }
  if (!missing.empty()) std::ranges::move(unpack(missing, store), std::back_inserter(entries));
  for (const cache::Entry& entry : entries)
    copy_tree(entry.folder, site, {.hard_links = workspace_.runner().isolated()});
}

std::vector<cache::Entry> Pip::unpack(const std::map<std::string, PipPackage>& packages, const cache::Store& store) {
  const fs::path scratch = workspace_.new_folder("pip");
  const cache::Entry downloads = pip_downloads(workspace_);
  // Builds that want the same package wait for one of them. All lock in the order of the keys.
  std::vector<FileLock> locks;
  Json commands;
  for (const auto& [digest, package] : packages) {
    locks.emplace_back(downloads.folder / (digest + ".lock"));
    if (store.find(package_key(package))) continue;
    write_file(scratch / (digest + ".txt"),
               package.requirement + (package.sha256.empty() ? "" : " --hash=sha256:" + package.sha256));
    Strings command = {"install",      "--no-deps", is_native_only(package) ? "--no-compile" : "--compile",
                       "--target",     digest,      "-r",
                       digest + ".txt"};
    append(command, platform_options(python_.machine));
    commands.push_back(command);
  }
  write_file(scratch / "commands.json", commands.dump());
  if (!commands.is_null()) run("installing the pip requirements", {"each", "commands.json"}, scratch);
  std::vector<cache::Entry> entries;
  for (const auto& [digest, package] : packages) {
    entries.push_back(store.obtain(package_key(package), [&](const fs::path& folder) {
      fs::rename(scratch / digest, folder);
      wheel::use_python_on_path(folder / "bin");
    }));
  }
  return entries;
}

fs::path Pip::fetch_sdist(const std::string& requirement) {
  static const Regex one_version(R"([^=<>]+==[^*,]+)");
  const fs::path& cache = workspace_.settings().cache;
  cache::Key key = resolution_key({requirement});
  // A new release must be seen by the next command.
  key.add("sdist", one_version.full_match(requirement) ? "" : freshness(true));
  const cache::Entry choice = cache::Store(cache, "pip-resolutions").obtain(key, [&](const fs::path& entry) {
    const fs::path folder = workspace_.new_folder("pip");
    fs::create_directory(folder / "sdist");
    try {
      run("looking for the sdist of " + requirement, {"sdist", "sdist", requirement}, folder);
    } catch (const Failure& error) {
      if (!std::string_view(error.what()).contains("No matching distribution")) throw;
      throw InputError(error.what(), "if the project publishes only wheels, name its repository: git+URL@REF");
    }
    fs::rename(folder / "sdist", entry);
  });
  // At a path that stays the same for as long as the file does.
  const std::string name = list_files(choice.folder).at(0);
  cache::Key file("sdist 1");
  file.add("file", Strings{name, digest_file(choice.folder / name)});
  cache::hold_entry(cache / "sdists" / file.digest());
  const auto keep = [&](const fs::path& folder) { copy_tree(choice.folder, folder, {.hard_links = true}); };
  return cache::Store(cache, "sdists").obtain(file, keep).folder / name;
}

void Pip::run(const std::string& title, const Strings& arguments, const fs::path& folder) {
  if (!prefix_) prefix_ = workspace_.install(python_.records, python_.use);
  const cache::Entry entry = pip_downloads(workspace_);
  const MountedFolder downloads = workspace_.mounted_folder(entry.folder, "pip-downloads", Access::read_write);
  const MountedFolder work = workspace_.mounted_folder(folder, "pip", Access::read_write);
  const MountedFolder tools = tools_place(workspace_);
  const fs::path program = python_.in_image.empty() ? prefix_->seen_as / "bin/python" : python_.in_image;

  ScriptRun launch{.title = title,
                   .script = {.text = fmt::format("exec {} {}", shell_join({program, tools.seen_as / "run_pip.py"}),
                                                  shell_join(arguments))},
                   .prefixes = {*prefix_},
                   .mounts = {work.mount(), downloads.mount(), tools.mount()},
                   .folder = work.seen_as,
                   .variables = {{"PIP_CACHE_DIR", downloads.seen_as},
                                 {"PKGBUILD_PIP_FILES", downloads.seen_as / "files"},
                                 {"PIP_DISABLE_PIP_VERSION_CHECK", "1"},
                                 {"PIP_NO_INPUT", "1"},
                                 // On the target's mount, so that pip moves what it unpacked instead of copying it.
                                 {"TMPDIR", work.seen_as},
                                 {"PIP_PROGRESS_BAR", "off"},
                                 {"PIP_ROOT_USER_ACTION", "ignore"},
                                 {"PYTHONNOUSERSITE", "1"}}};
  const TemporaryFolder config(workspace_.new_folder("pip-settings"));
  configure(launch, config.path());
  workspace_.run(launch);
}

void Pip::configure(ScriptRun& launch, const fs::path& config) const {
  const auto share = [&](const fs::path& path) {
    const MountedFolder place = workspace_.mounted_folder(
        path, fmt::format("local-{}/{}", launch.mounts.size(), path.filename().string()), Access::read_only);
    launch.mounts.push_back(place.mount());
    return place.seen_as;
  };
  PipSettings for_pip = pip_settings_;
  for (auto& [name, values] : for_pip) {
    for (std::string& value : values) {
      static const Regex credentials(R"(://(?:([^/@:]+)|[^/@:]*:([^/@]+))@)");
      if (const auto match = credentials.search(value)) workspace_.log().hide((*match)[1] + (*match)[2]);
      const auto path = local_path(name, value);
      if (!path || !fs::exists(*path)) continue;
      // An index's pages link to files beside its root.
      const fs::path real = fs::canonical(*path);
      const fs::path seen = name.ends_with("index-url") ? share(real.parent_path()) / real.filename() : share(real);
      value = name.ends_with("cert") ? seen.string() : "file://" + url_encode(seen.string(), "/");
    }
  }
  for (const fs::path& file : offered_)
    for_pip["find-links"].push_back("file://" + url_encode(share(file).string(), "/"));
  write_file(config / "pip.conf", pip_config_text(for_pip), 0600);
  launch.variables["PIP_CONFIG_FILE"] = share(config / "pip.conf");

  const Settings& settings = workspace_.settings();
  const fs::path netrc = value_or(settings.environment, "NETRC", value_or(settings.environment, "HOME") + "/.netrc");
  if (fs::is_regular_file(netrc)) launch.variables["NETRC"] = share(fs::canonical(netrc));
  use_network(launch, settings.network_settings);
}

void use_network(ScriptRun& launch, const net::Settings& settings) {
  launch.network = true;
  for (const auto& [scheme, proxy] : settings.proxies) {
    if (!scheme.contains(':')) launch.variables[scheme + "_proxy"] = proxy;
  }
  if (!settings.no_proxy.empty()) launch.variables["no_proxy"] = settings.no_proxy;
}

MountedFolder tools_place(const Workspace& workspace) {
  return workspace.mounted_folder(fs::canonical(data_folder() / "share/wheel"), "wheel-tools",
                                  runner::Mount::Access::read_only);
}

void use_site(const Workspace& workspace, ScriptRun& launch, const MountedFolder& site, const fs::path& image_python) {
  const MountedFolder tools = tools_place(workspace);
  launch.mounts.push_back(tools.mount());
  launch.mounts.push_back(site.mount());
  launch.variables["PKGBUILD_WHEEL_TOOLS"] = tools.seen_as;
  std::string programs = site.seen_as / "bin";
  if (!image_python.empty()) {
    launch.variables["PYTHON"] = image_python;
    programs += ":" + image_python.parent_path().string();
  }
  launch.changes.push_back({.name = "PATH", .value = programs});
  launch.changes.push_back({.name = "PYTHONPATH", .value = site.seen_as});
}

}  // namespace pkgbuild::workspace
