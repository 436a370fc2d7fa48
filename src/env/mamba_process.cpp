#include "mamba_process.hpp"

#include <mamba/api/configuration.hpp>
#include <mamba/core/util.hpp>

namespace pkgbuild::env {
namespace {

void follow_conda(const Condarc& condarc, mamba::Context& context) {
  const auto take_list = [&](const std::string& key, Strings& list) {
    if (const Strings texts = yaml::Node::list(condarc.list(key)).texts(); !texts.empty()) list = texts;
  };
  take_list("channels", context.channels);
  std::erase(context.channels, "nodefaults");
  take_list("default_channels", context.default_channels);
  context.channel_alias = condarc.value("channel_alias").text_or(context.channel_alias);
  for (const auto& [name, url] : condarc.map("custom_channels")) context.custom_channels[name] = url.text();
  for (const auto& [name, list] : condarc.map("custom_multichannels"))
    context.custom_multichannels[name] = list.texts();
  context.remote_fetch_params.proxy_servers.clear();
  for (const auto& [scheme, url] : condarc.map("proxy_servers")) {
    if (!url.is_null()) context.remote_fetch_params.proxy_servers[scheme] = url.text();
  }
  std::string& trusted = context.remote_fetch_params.ssl_verify;
  trusted = condarc.value("ssl_verify").text_or(trusted);
  if (const auto verifies = conda_boolean(trusted)) trusted = *verifies ? "<system>" : "<false>";
  if (const std::string priority = lower(condarc.value("channel_priority").text_or("")); !priority.empty()) {
    using enum mamba::ChannelPriority;
    context.channel_priority = priority == "strict" ? Strict : Flexible;
    if (priority == "disabled" || conda_boolean(priority) == false) context.channel_priority = Disabled;
  }
}

}  // namespace

MambaProcess::MambaProcess() {
  try {
    mamba::Configuration configuration(context);
    configuration.at("target_prefix_checks").set_value(mamba::MAMBA_NO_PREFIX_CHECK);
    configuration.load();
    std::vector<fs::path> files;
    for (const mamba::fs::u8path& file : configuration.sources()) files.push_back(file.std_path());
    if (!context.src_params.no_rc) condarc.add_files_with_mambas(files);
    condarc.add_variables("CONDA_");
    condarc.add_variables("MAMBA_");
    follow_conda(condarc, context);
  } catch (const InputError&) {
    throw;
  } catch (const std::exception& error) {
    throw InputError(fmt::format("cannot read conda's settings (.condarc): {}", error.what()));
  }
  default_channels = context.channels;
  user_caches = context.pkgs_dirs;
  context.output_params.quiet = true;
  context.output_params.json = false;
  context.graphics_params.no_progress_bars = true;
  context.dry_run = context.download_only = context.register_envs = context.shortcuts = false;
  context.link_params = {.compile_pyc = false, .skip_run_link_scripts = true};
  // Ours are released by the kernel and leave no files in a prefix.
  mamba::allow_file_locking(false);
}

MambaProcess& mamba_process() {
  static MambaProcess instance;
  return instance;
}

}  // namespace pkgbuild::env
