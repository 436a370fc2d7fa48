#pragma once

#include "workspace.hpp"

namespace pkgbuild::workspace {

/// One file that pip chose.
struct PipPackage {
  /// "name==version", or "name @ URL".
  std::string requirement;
  std::string file_name;
  /// Empty for a checkout, whose URL names the commit.
  std::string sha256;
};

/// The Python that pip is to install for.
struct Python {
  /// Its conda environment, which also holds whatever else counts as installed.
  env::Records records;
  Workspace::Use use = Workspace::Use::host;
  /// An image's own Python, where `records` have none.
  fs::path in_image;
  /// Whether the packages that such a Python already has count as installed.
  bool with_image_packages = false;
  /// Another processor than the Python's own to take wheels for, such as "aarch64"; or `windows_machine`.
  std::string machine;
};
inline constexpr std::string_view windows_machine = "win_amd64";

/// Runs pip in the runner. These runs alone have the network and the user's pip settings, and their results are cached.
class Pip {
 public:
  /// Wheels of the output folder and `siblings` are on offer beside the indexes, except those of `project` itself.
  Pip(Workspace& workspace, Python python, std::string_view project, const std::vector<fs::path>& siblings = {});

  /// What must be added to the environment to meet the requirements.
  std::vector<PipPackage> resolve(const Strings& requirements);
  /// Fills `site`, a folder for PYTHONPATH with programs in `bin`. Its files are hard links into the cache.
  void install(const std::vector<PipPackage>& packages, const fs::path& site);
  /// The cache's copy of the sdist that pip chooses. None of its code is run.
  fs::path fetch_sdist(const std::string& requirement);

 private:
  [[nodiscard]] cache::Key resolution_key(const Strings& requirements) const;
  [[nodiscard]] Strings python_identity() const;
  [[nodiscard]] cache::Key package_key(const PipPackage& package) const;
  /// Several at once. `packages` are by the digests of their keys.
  std::vector<cache::Entry> unpack(const std::map<std::string, PipPackage>& packages, const cache::Store& store);
  /// share/wheel/run_pip.py, in `folder`.
  void run(const std::string& title, const Strings& arguments, const fs::path& folder);
  /// Gives the launch the user's settings, in a file in `config`, and the files that they name.
  void configure(ScriptRun& launch, const fs::path& config) const;

  Workspace& workspace_;
  Python python_;
  PipSettings pip_settings_;
  std::vector<fs::path> offered_;
  std::optional<Prefix> prefix_;
};

/// Gives the launch the network, through the user's proxies.
void use_network(ScriptRun& launch, const net::Settings& settings);

/// share/wheel.
MountedFolder tools_place(const Workspace& workspace);

/// Puts `site` on the launch's paths, and share/wheel at $PKGBUILD_WHEEL_TOOLS.
void use_site(const Workspace& workspace, ScriptRun& launch, const MountedFolder& site, const fs::path& image_python);

}  // namespace pkgbuild::workspace
