#include <algorithm>
#include <set>

#include "compilers.hpp"
#include "pkgbuild/base/escape.hpp"
#include "variables.hpp"
#include "variant/toolkit_parts.hpp"
#include "windows.hpp"

namespace pkgbuild::workspace {
namespace {

using Access = runner::Mount::Access;

/// Installers can only shorten a path inside a binary, so $PREFIX is as long as conda's placeholder.
fs::path padded(const fs::path& folder) {
  constexpr std::size_t length = 255;
  std::string path = (folder / "host_env").string();
  if (path.size() > length) {
    throw InputError(fmt::format("{} is too long a path for a build", folder.string()), "shorten PKGBUILD_CACHE_DIR");
  }
  while (path.size() < length) path += "_placehold";
  return path.substr(0, length);
}

bool has_tools(Workspace::Use use) {
  return use != Workspace::Use::host && use != Workspace::Use::test;
}

/// Bash that runs the packages' link scripts; empty if there are none.
std::string link_scripts(const Prefix& prefix, const env::Records& records) {
  std::string script;
  for (const spec::Record& record : records) {
    const std::string post_link = fmt::format("bin/.{}-post-link.sh", record.name);
    if (!fs::exists(prefix.folder / post_link)) continue;
    script += fmt::format("PKG_NAME={} PKG_VERSION={} PKG_BUILDNUM={} bash {}\n", shell_quote(record.name),
                          shell_quote(record.version), record.build_number,
                          shell_quote((prefix.seen_as / post_link).string()));
  }
  return script.empty() ? script : script + "rm -f \"$PREFIX/.messages.txt\"\n";
}

/// For the noarch packages. Environments with the same ones and the same Python share the result.
void add_bytecode(Workspace& workspace, const Prefix& prefix, const env::Records& records) {
  const spec::Record* python = prefix.find("python");
  if (python == nullptr) return;
  cache::Key key("bytecode 1");
  key.add("python", python->stem()).add("path", prefix.seen_as.string());
  Strings sources;
  bool is_shared = prefix.access != Access::read_write;
  for (const spec::Record& record : records) {
    if (record.noarch != "python") continue;
    key.add(record.stem(), Strings{record.sha256, record.md5});
    is_shared = is_shared && !env::local_file(record);
    for (const std::string& file :
         Json::load(prefix.folder / "conda-meta" / (record.stem() + ".json"))["files"].strings()) {
      if (file.ends_with(".py") && file.starts_with(prefix.site_packages())) sources.push_back(file);
    }
  }
  if (sources.empty()) return;
  // As with conda, a file that does not compile is no fault.
  const ScriptRun compile{
      .title = "compiling the packages' bytecode",
      .script = {.text = fmt::format("printf '%s\\n' {} | bin/python -Wi -m compileall -qq -i - || true",
                                     shell_join(sources))},
      .prefixes = {prefix},
      .folder = prefix.seen_as};
  if (!is_shared) return workspace.run(compile);
  const auto make = [&](const fs::path& folder) {
    workspace.run(compile);
    const std::set<fs::path> wanted(sources.begin(), sources.end());
    for (const fs::path file : list_files(prefix.folder / prefix.site_packages())) {
      const fs::path path = prefix.site_packages() / file;
      const fs::path source = path.parent_path().parent_path() / path.stem().replace_extension(".py");
      if (path.extension() == ".pyc" && wanted.contains(source)) copy_entry(prefix.folder / path, folder / path);
    }
  };
  const cache::Entry entry = cache::Store(workspace.settings().cache, "bytecode").obtain_sealed(key, make);
  copy_tree(entry.folder, prefix.folder, {.hard_links = true});
}

}  // namespace

const spec::Record* Prefix::find(std::string_view name) const {
  const auto found = std::ranges::find(records, name, &spec::Record::name);
  return found == records.end() ? nullptr : &*found;
}

std::string Prefix::python_version() const {
  const spec::Record* python = find("python");
  return python == nullptr ? "" : major_minor(python->version);
}

std::string Prefix::site_packages() const {
  const spec::Record* python = find("python");
  if (python == nullptr) return {};
  if (programs == Programs::windows) return "Lib/site-packages";
  return python->site_packages.empty() ? fmt::format("lib/python{}/site-packages", python_version())
                                       : python->site_packages;
}

void Workspace::add_packages(const Prefix& prefix, const env::Records& records, Use use) {
  repository_.install(records, prefix.folder, prefix.seen_as, prefix.access == Access::read_write);
  if (has_tools(use)) wrap_compilers(prefix);
  if (use == Use::tools_as_toolkit) variant::link_toolkit_folders(prefix.folder, platforms().host.architecture());
  if (prefix.programs == Prefix::Programs::foreign) return;
  if (prefix.programs == Prefix::Programs::windows) return finish_windows_prefix(*this, prefix, records);
  // A test imports a small part of its environment, which Python compiles sooner than all of it.
  if (use != Use::test) add_bytecode(*this, prefix, records);
  const std::string script = link_scripts(prefix, records);
  if (script.empty()) return;
  run({.title = "the packages' link scripts",
       .script = {.text = script},
       .prefixes = {prefix},
       .folder = prefix.seen_as,
       .variables = {{"PREFIX", prefix.seen_as}}});
}

Prefix Workspace::install(env::Records records, Use use) {
  const bool is_host = use == Use::host || use == Use::host_with_tools;
  const std::string name = use == Use::test ? "test_env" : "build_env";
  Prefix prefix{new_mounted_folder(is_host ? "host_env" : name)};
  // On Windows installers change no binary, and long paths fail.
  if (is_host && !is_for_windows()) prefix.seen_as = padded(prefix.seen_as.parent_path());
  if (is_host && !runner_.isolated()) prefix.folder = prefix.seen_as = padded(prefix.folder);
  // Without overlays only a full copy keeps a script's writes out of the cache.
  // An empty environment has nothing to guard, and taking an overlay down flushes the whole disk.
  prefix.access = runner_.has_overlays() && !records.empty() ? Access::guarded : Access::read_write;

  env::Records remote;
  env::Records local;
  for (spec::Record& record : records) {
    if (const spec::Record* newer = offered(record)) record = *newer;
    if (is_cross() && record.subdir == platforms().host.subdir)
      prefix.programs = emulation_ ? Prefix::Programs::emulated : Prefix::Programs::foreign;
    (env::local_file(record) ? local : remote).push_back(record);
  }
  if (is_for_windows() && !has_tools(use) &&
      !std::ranges::contains(records, platforms().build.subdir, &spec::Record::subdir))
    prefix.programs = Prefix::Programs::windows;
  prefix.records = std::move(records);
  if (!runner_.isolated() || remote.empty()) {
    add_packages(prefix, prefix.records, use);
    return prefix;
  }

  cache::Key key("prefix 1");
  key.add("path", prefix.seen_as.string()).add("system", runner_.system().image_digest);
  if (prefix.programs == Prefix::Programs::foreign) key.add("link scripts", "not run");
  if (has_tools(use)) key.add("compiler wrapper", wrapper_digest());
  if (use == Use::tools_as_toolkit) key.add("toolkit folders", platforms().host.subdir);
  for (const spec::Record& record : remote) key.add(record.name, Strings{record.stem(), record.sha256, record.md5});
  auto entry = std::make_shared<cache::Entry>(
      cache::Store(settings().cache, "prefixes").obtain_sealed(key, [&](const fs::path& folder) {
        add_packages(
            {{.folder = folder, .seen_as = prefix.seen_as, .access = prefix.access}, remote, {}, prefix.programs},
            remote, use);
      }));
  if (has_tools(use) && !is_host && local.empty() && runner_.has_overlays()) {
    prefix.folder = entry->folder;
    prefix.access = Access::throwaway;
    prefix.cached = std::move(entry);
    return prefix;
  }
  log_.progress("laying out an environment", 0, 0);
  if (runner_.has_overlays()) {
    linked_copies_.push_back(std::make_unique<env::LinkedCopy>(entry, prefix.folder));
  } else {
    copy_tree(entry->folder, prefix.folder);
  }
  add_packages(prefix, local, use);
  return prefix;
}

}  // namespace pkgbuild::workspace
