#include "result_cache.hpp"

#include "base/reflect.hpp"
#include "compiling/remote_cache.hpp"
#include "pkgbuild/base/digest.hpp"
#include "whole_toolkit.hpp"

namespace pkgbuild::build {
namespace {

constexpr std::string_view made_file = "made.json";

/// Nothing if the entry is corrupt.
std::optional<Made> read_made(const cache::Entry& entry) {
  try {
    const auto made = decode<Made>(Json::load(entry.folder / made_file));
    const auto is_intact = [&](const Artifact& each) { return digest_file(entry.folder / each.file) == each.sha256; };
    return std::ranges::all_of(made.artifacts, is_intact) ? std::optional(made) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// How `key` differs from that of the job's last build, which it then replaces.
Strings explain_miss(const workspace::Settings& settings, const recipe::Job& job, const cache::Key& key) {
  cache::Key identity("last key 1");
  identity.add("recipe", job.recipe_file.string()).add("output", job.outputs.front().name);
  identity.add("python", value_or(job.outputs.front().variant, "python"));
  if (job.target) identity.add("toolchain", variant::label(job.target->toolchain));
  const fs::path file = settings.cache / "last-keys" / identity.digest();

  Strings causes{"this cache has not built it before"};
  try {
    if (fs::exists(file)) causes = cache::differences(Json::load(file).string_map(), key.fields());
  } catch (const InputError&) {
    causes = {"the record of its last build is corrupt"};
  }
  write_file(file, Json(key.fields()).dump(1));
  return causes.empty() ? Strings{"its inputs are the same, but that build failed or is no longer cached"} : causes;
}

std::optional<compiling::RemoteCache> remote_results(const Workspace& workspace) {
  const workspace::Settings& settings = workspace.settings();
  const std::string name = "PKGBUILD_REMOTE_CACHE";
  try {
    auto remote =
        compiling::read_remote_cache(name, settings.environment, settings.network_settings, workspace.reporter());
    if (remote && remote->storage.url.empty())
      throw InputError("it is a folder", "use PKGBUILD_SHARED_CACHE_DIR for one");
    return remote;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{} cannot be used: {}", name, describe(error)));
  }
}

}  // namespace

// What a back end asks for is known only once it has run. So an entry lies under the key without that, and is good
// only if pip still chooses the same for what was asked.
Made restore_or_make(Workspace& workspace, BuildSpec& spec, const fs::path& folder,
                     const std::function<Made(const fs::path&)>& make) {
  const workspace::Settings& settings = workspace.settings();
  if (settings.no_cache) return make(folder);
  const cache::Store store(settings.shared_cache, "results");
  const cache::Key key = result_key(spec);
  const auto final_key = [&] {
    return spec.backend_requirements.empty() && spec.late_packages.empty() ? key : result_key(spec);
  };
  const auto take = [&](const cache::Entry& entry, Made made) {
    copy_tree(entry.folder, folder, {.hard_links = true});
    return made;
  };
  const auto remote = remote_results(workspace);
  if (remote && !store.find(key)) {
    const TemporaryFolder fetched(cache::scratch_folder(settings.shared_cache));
    fs::create_directory(fetched / "data");
    if (download_folder(*remote, key.digest(), fetched / "data", workspace.reporter())) {
      std::ignore =
          store.obtain(key, [&](const fs::path& data) { copy_tree(fetched / "data", data, {.hard_links = true}); });
    }
  }
  Strings causes;
  if (const auto entry = store.find(key)) {
    if (auto made = read_made(*entry)) {
      if (!made->backend_requirements.empty()) resolve_pip(workspace, spec, made->backend_requirements);
      add_late_packages(workspace, spec, made->late_packages);
      causes = cache::differences(made->key, final_key().fields());
      if (causes.empty()) return take(*entry, std::move(*made));
    }
    store.discard(key);
  }
  if (causes.empty()) causes = explain_miss(settings, spec.job, key);
  if (settings.explain) {
    workspace.log().info(
        fmt::format("{} is not cached: {}", spec.outputs.front().metadata.record.stem(), join(causes, "; ")));
  }
  const cache::Entry entry = store.obtain(key, [&](const fs::path& data) {
    Made made = make(data);
    std::tie(made.backend_requirements, made.late_packages) = std::tie(spec.backend_requirements, spec.late_packages);
    made.key = final_key().fields();
    write_file(data / made_file, encode(made).dump());
  });
  if (remote) upload_folder(*remote, key.digest(), entry.folder, workspace.reporter());
  const auto made = decode<Made>(Json::load(entry.folder / made_file));
  if (made.backend_requirements != spec.backend_requirements) resolve_pip(workspace, spec, made.backend_requirements);
  add_late_packages(workspace, spec, made.late_packages);
  return take(entry, made);
}

Strings recall_or_test(const workspace::Settings& settings, const cache::Key& key,
                       const std::function<Strings()>& test) {
  if (settings.no_cache) return test();
  const cache::Store store(settings.shared_cache, "verdicts");
  const cache::Entry entry =
      store.obtain(key, [&](const fs::path& folder) { write_file(folder / "skipped.txt", join(test(), "\n")); });
  return lines(read_file(entry.folder / "skipped.txt"));
}

}  // namespace pkgbuild::build
