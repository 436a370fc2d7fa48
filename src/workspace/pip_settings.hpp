#pragma once

#include "pkgbuild/base/process.hpp"
#include "pkgbuild/net/download.hpp"

namespace pkgbuild::workspace {

/// What the command line or a plan adds to the user's pip settings.
struct PipIndexes {
  std::string index_url;
  Strings extra_index_urls;
  Strings find_links;
  bool pre = false;
};

/// Where pip looks and how it gets there, by pip's own names such as "index-url". Values may hold credentials.
using PipSettings = std::map<std::string, Strings, std::less<>>;

/// From weakest to strongest: `network`, the user's pip.conf files, their PIP_ variables, and `indexes`. Settings that
/// are about something else, such as where to install, are left out.
PipSettings read_pip_settings(const Environment& environment, const PipIndexes& indexes, const net::Settings& network);

/// The file or folder on this machine that a setting's value names, if it names one.
std::optional<fs::path> local_path(std::string_view key, std::string_view value);

std::string pip_config_text(const PipSettings& settings);

}  // namespace pkgbuild::workspace
