#include "mamba.hpp"

#include <mamba/api/channel_loader.hpp>
#include <mamba/core/channel_context.hpp>
#include <mamba/core/package_cache.hpp>
#include <mamba/core/package_database_loader.hpp>
#include <mamba/core/prefix_data.hpp>
#include <mamba/core/subdir_index.hpp>
#include <mamba/core/transaction.hpp>
#include <mamba/core/virtual_packages.hpp>
#include <mamba/download/downloader.hpp>
#include <mamba/solver/libsolv/database.hpp>
#include <mamba/solver/libsolv/repo_info.hpp>
#include <mamba/solver/libsolv/solver.hpp>
#include <mamba/solver/problems_graph.hpp>
#include <numeric>

#include "base/inodes.hpp"
#include "mamba_process.hpp"
#include "mamba_records.hpp"
#include "mamba_transfers.hpp"
#include "pkgbuild/base/interrupt.hpp"
#include "pkgbuild/base/lock.hpp"

namespace pkgbuild::env {
namespace {

namespace libsolv = mamba::solver::libsolv;
using mamba::specs::CondaURL;
using mamba::specs::PackageInfo;

/// A channel context takes its platform from the process's settings, and keeps it.
mamba::ChannelContext channel_context_for(const std::string& platform) {
  mamba_process().context.platform = platform;
  return mamba::ChannelContext::make_conda_compatible(mamba_process().context);
}

template <class Expected>
auto value_of(Expected&& result, std::string_view action) {
  if (!result) throw Failure(fmt::format("cannot {}: {}", action, result.error().what()));
  return *std::forward<Expected>(result);
}

mamba::specs::MatchSpec parse_spec(const std::string& text) {
  spec::check_match_spec(text, {});
  return mamba::specs::MatchSpec::parse(text).value();
}

std::vector<PackageInfo> virtual_packages(const std::string& platform, const StringMap& overrides) {
  std::vector<PackageInfo> packages = mamba::detail::dist_packages(platform);
  std::erase_if(packages, [&](const PackageInfo& package) { return overrides.contains(package.name); });
  for (const auto& [name, version] : overrides) {
    if (!version.empty()) packages.push_back(mamba::detail::make_virtual_package(name, platform, version));
  }
  return packages;
}

/// A repository that is in the database for one solve.
struct TemporaryRepo {
  ~TemporaryRepo() { database.remove_repo(repo); }

  libsolv::Database& database;
  libsolv::RepoInfo repo;
};

}  // namespace

struct Mamba::State {
  State(const Channels& wanted, fs::path cache)
      : platform(wanted.platform), package_cache(std::move(cache)), names(wanted.names) {
    if (!wanted.override_defaults) append(names, mamba_process().default_channels);
    context.channels = names;
    try {
      mamba::init_channels(context, channel_context);
      for (const std::string& name : names) {
        for (const auto& channel : channel_context.make_channel(name)) {
          if (!std::ranges::contains(channels, channel)) channels.push_back(channel);
        }
      }
      mamba_process().condarc.require_allowed(names, [&](const std::string& name) {
        Strings urls;
        for (const auto& each : channel_context.make_channel(name))
          urls.push_back(each.url().str(CondaURL::Credentials::Remove));
        return urls;
      });
    } catch (const InputError&) {
      throw;
    } catch (const std::exception& error) {
      throw InputError(fmt::format("bad channel in '{}': {}", join(names, " "), error.what()));
    }
  }

  [[nodiscard]] mamba::MultiPackageCache package_caches(const fs::path& extra = {}) const {
    std::vector<mamba::fs::u8path> folders{package_cache};
    if (!extra.empty()) folders.emplace_back(extra);
    std::ranges::copy(mamba_process().user_caches, std::back_inserter(folders));
    return {folders, context.validation_params};
  }

  void download_repodata() {
    mamba::MultiPackageCache caches({package_cache}, context.validation_params);
    caches.first_writable_cache(true);
    // libmamba's unfinished downloads. The caller holds the lock, so a killed run left them.
    std::error_code none;
    for (const auto& entry : fs::directory_iterator(package_cache / "cache", none)) {
      // A full disk leaves its notes empty, and it then refuses to read the channel.
      const bool is_empty_note = entry.path().extension() == ".json" && entry.file_size(none) == 0;
      if (is_empty_note || entry.path().filename().string().starts_with("mambaf")) fs::remove(entry.path());
    }
    subdirs.clear();
    for (const auto& channel : channels) {
      mamba::SubdirParams params = context.subdir_params();
      params.repodata_force_use_zst = channel_context.has_zst(channel);
      for (const std::string& subdir : channel.platforms()) {
        subdirs.push_back(value_of(mamba::SubdirIndexLoader::create(params, channel, subdir, caches), "read repodata"));
      }
    }
    if (std::ranges::all_of(subdirs, &mamba::SubdirIndexLoader::valid_cache_found)) return;

    std::string cause;
    FaultMonitor monitor;
    try {
      const InterruptRelay relay;
      const auto done = mamba::SubdirIndexLoader::download_required_indexes(
          subdirs, context.subdir_download_params(), context.authentication_info(), context.mirrors,
          context.download_options(), context.remote_fetch_params, nullptr, &monitor);
      if (!done) cause = done.error().what();
    } catch (const std::exception& error) {
      cause = error.what();
    }
    check_interrupt();
    // A channel may lack a platform, but never noarch.
    for (const auto& subdir : subdirs) {
      if (subdir.valid_cache_found()) continue;
      const std::string url = subdir.repodata_url().str(CondaURL::Credentials::Remove);
      if (const auto fault = monitor.faults.find(subdir.name()); fault != monitor.faults.end()) {
        throw_transfer_fault(fmt::format("cannot read {}: {}", url, trim(fault->second.message)), fault->second);
      }
      if (!subdir.is_noarch()) continue;
      throw net::TransientError(fmt::format("cannot read {}{}{}", url, cause.empty() ? "" : ": ", trim(cause)),
                                "check the channel's name, the network, and the proxy and TLS settings in .condarc");
    }
    std::erase_if(subdirs, [](const auto& subdir) { return !subdir.valid_cache_found(); });
  }

  libsolv::Database& loaded_database() {
    if (database) return *database;
    libsolv::Database loading(channel_context.params(), {libsolv::MatchSpecParser::Libsolv});
    const FileLock lock(package_cache / "repodata.lock");
    for (auto& subdir : subdirs) {
      auto repo = mamba::load_subdir_in_database(context, loading, subdir);
      if (!repo) {
        subdir.clear_valid_cache_files();
        throw net::TransientError(fmt::format("the repodata of {} is corrupt: {}", subdir.name(), repo.error().what()),
                                  "it has been dropped from the cache; try again");
      }
      const auto rank = static_cast<int>(channels.end() - std::ranges::find(channels, subdir.channel()));
      loading.set_repo_priority(*repo,
                                {.priority = context.channel_priority == mamba::ChannelPriority::Disabled ? 0 : rank});
    }
    return database.emplace(std::move(loading));
  }

  [[nodiscard]] std::string with_credentials(const std::string& url) const {
    for (const auto& channel : channels) {
      const std::string plain = channel.url().str(CondaURL::Credentials::Remove) + "/";
      if (url.starts_with(plain)) return channel.url().str(CondaURL::Credentials::Show) + url.substr(plain.size() - 1);
    }
    return url;
  }

  mamba::Context& context = mamba_process().context;
  std::string platform;
  mamba::ChannelContext channel_context = channel_context_for(platform);
  fs::path package_cache;
  Strings names;
  std::vector<mamba::specs::Channel> channels;
  std::vector<mamba::SubdirIndexLoader> subdirs;
  std::optional<libsolv::Database> database;
};

Mamba::Mamba(const Channels& channels, const fs::path& package_cache, const fs::path& ca_file)
    : state_(std::make_unique<State>(channels, package_cache)) {
  // By "<system>" libmamba means the certificates of some conda environment, not those of the machine.
  std::string& trusted = state_->context.remote_fetch_params.ssl_verify;
  if ((trusted.empty() || trusted == "<system>") && fs::is_regular_file(ca_file)) trusted = ca_file;
}

Mamba::~Mamba() = default;

Strings Mamba::channel_urls() const {
  Strings urls;
  for (const auto& channel : state_->channels) {
    if (channel.url().scheme() != "file") urls.push_back(channel.url().str(CondaURL::Credentials::Remove));
  }
  return urls;
}

std::string Mamba::refresh() {
  const FileLock lock(state_->package_cache / "repodata.lock");
  state_->database.reset();
  state_->download_repodata();
  const mamba::Context& context = state_->context;
  std::string identity = fmt::format("priority {} pip {} tar.bz2 {}", std::to_underlying(context.channel_priority),
                                     context.add_pip_as_python_dependency, context.use_only_tar_bz2);
  for (const PackageInfo& package : virtual_packages(state_->platform, {})) identity += " " + package.str();
  for (const auto& subdir : state_->subdirs) {
    const fs::path file = value_of(subdir.valid_json_cache_path(), "find the repodata").std_path();
    identity += fmt::format("\n{} {}", subdir.repodata_url().str(CondaURL::Credentials::Remove), inode_stamp(file));
  }
  return identity;
}

bool Mamba::is_depended_on(const std::string& name) {
  bool found = false;
  state_->loaded_database().for_each_package_depending_on(parse_spec(name), [&](const PackageInfo& /*package*/) {
    found = true;
    return mamba::util::LoopControl::Break;
  });
  return found;
}

Records Mamba::matching(const std::string& match_spec) {
  Records records;
  state_->loaded_database().for_each_package_matching(
      parse_spec(match_spec), [&](const PackageInfo& package) { records.push_back(to_record(package)); });
  return records;
}

Records Mamba::solve(const SolveRequest& request) {
  libsolv::Database& database = state_->loaded_database();
  const TemporaryRepo local{database, database.add_repo_from_packages(to_packages(request.local), "local")};
  database.set_repo_priority(local.repo, {.priority = static_cast<int>(state_->channels.size()) + 1});
  const TemporaryRepo system{database, database.add_repo_from_packages(std::vector<PackageInfo>{}, "installed")};
  database.clear_virtual_package_lock_jobs();
  database.add_virtual_packages(system.repo, virtual_packages(state_->platform, request.virtual_packages));
  database.internalize_repo(system.repo);
  database.set_installed_repo(system.repo);

  mamba::solver::Request jobs;
  jobs.flags.strict_repo_priority = state_->context.channel_priority == mamba::ChannelPriority::Strict;
  for (const std::string& text : request.specs)
    jobs.jobs.emplace_back(mamba::solver::Request::Install{parse_spec(text)});
  const std::string action = fmt::format("solve the {} environment", request.purpose);
  const auto outcome = value_of(libsolv::Solver().solve(database, jobs), action);
  if (const auto* problems = std::get_if<libsolv::UnSolvable>(&outcome)) {
    const std::string explanation = problems->explain_problems(database, {.unavailable = {}, .available = {}});
    throw Failure(fmt::format("cannot {}. {}", action, trim(explanation)),
                  "the channels searched were the output folder, " + join(state_->names, ", "));
  }
  Records records;
  for (const PackageInfo& package : std::get<mamba::solver::Solution>(outcome).packages_to_install()) {
    records.push_back(to_record(package));
  }
  return records;
}

void Mamba::download(const std::vector<Download>& downloads, const std::function<void(std::uint64_t)>& progress) {
  namespace transfer = mamba::download;
  std::vector<std::uint64_t> received(downloads.size());
  transfer::MultiRequest requests;
  for (std::size_t index = 0; index < downloads.size(); ++index) {
    const Download& wanted = downloads[index];
    transfer::Request& request = requests.emplace_back(wanted.file.filename().string(), transfer::MirrorName(""),
                                                       state_->with_credentials(wanted.url), wanted.file.string());
    request.ignore_failure = true;
    request.progress = [&, index](const transfer::Event& event) {
      if (const auto* step = std::get_if<transfer::Progress>(&event)) received[index] = step->downloaded_size;
      progress(std::reduce(received.begin(), received.end()));
    };
  }
  const mamba::Context& context = state_->context;
  const InterruptRelay relay;
  const auto results = transfer::download(std::move(requests), context.mirrors, context.remote_fetch_params,
                                          context.authentication_info(), context.download_options());
  check_interrupt();
  for (const transfer::Result& result : results) {
    if (!result)
      throw_transfer_fault(fmt::format("cannot download a package: {}", trim(result.error().message)), result.error());
  }
}

fs::path Mamba::unpacked_name(const spec::Record& record) {
  const std::string& name = record.file_name;
  const fs::path folder = mamba::package_cache_folder_relative_path(to_package(record)).std_path();
  return folder.relative_path() / name.substr(0, name.rfind(name.ends_with(".conda") ? ".conda" : ".tar.bz2"));
}

std::optional<fs::path> Mamba::find_unpacked(const spec::Record& record) {
  const fs::path parent = state_->package_caches().get_extracted_dir_path(to_package(record)).std_path();
  if (parent.empty()) return std::nullopt;
  return parent / unpacked_name(record).filename();
}

void Mamba::link(const Records& records, const fs::path& prefix, const fs::path& seen_as, const fs::path& extra_cache,
                 bool copy) {
  mamba::Context& context = state_->context;
  context.prefix_params.target_prefix = prefix;
  context.prefix_params.relocate_prefix = seen_as;
  context.link_params.always_copy = copy;
  try {
    auto installed = value_of(mamba::PrefixData::create(prefix, state_->channel_context, true), "read a prefix");
    libsolv::Database database(state_->channel_context.params());
    database.set_installed_repo(database.add_repo_from_packages(installed.sorted_records(), "installed"));
    auto caches = state_->package_caches(extra_cache);
    mamba::MTransaction(context, database, {}, to_packages(records), caches)
        .execute(context, state_->channel_context, installed);
  } catch (const std::exception& error) {
    throw Failure(fmt::format("cannot install packages: {}", error.what()));
  }
  check_interrupt();
}

}  // namespace pkgbuild::env
