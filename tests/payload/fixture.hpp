#pragma once

#include <algorithm>

#include "pkgbuild/base/process.hpp"
#include "pkgbuild/payload/payload.hpp"
#include "support/testing.hpp"

namespace pkgbuild::testing {

/// A prefix with one host package, which a test adds files to as a build script would.
struct PrefixFixture {
  PrefixFixture() {
    write_files(prefix, {{"lib/libhost.so", "host"},
                         {"lib/host.py", ""},
                         {"conda-meta/hostlib-1-0.json", R"({"name": "hostlib", "files": ["lib/libhost.so"]})"}});
    request.installed = payload::snapshot(prefix);
  }

  void install(const Strings& paths) const {
    for (const std::string& path : paths) write_file(prefix / path, "x = 1\n");
  }

  void link(const std::string& path, const fs::path& target) const {
    fs::create_directories((prefix / path).parent_path());
    fs::create_symlink(target, prefix / path);
  }

  void use_python() {
    request.run_python = [this](const Strings& arguments) {
      Strings command{"python3"};
      append(command, arguments);
      output_of({.arguments = command, .folder = prefix}, "run Python");
    };
  }

  /// The paths in the package.
  Strings collect() {
    remove_tree(root);
    entries = payload::collect(request, reporter).entries;
    Strings paths;
    for (const payload::Entry& entry : entries) paths.push_back(entry.path);
    REQUIRE(paths == list_files(root));
    return paths;
  }

  [[nodiscard]] payload::Entry entry(std::string_view path) const {
    const auto found = std::ranges::find(entries, path, &payload::Entry::path);
    REQUIRE(found != entries.end());
    return *found;
  }

  [[nodiscard]] std::string warnings() const { return join(reporter.warnings, "\n"); }

  TemporaryFolder folder;
  fs::path prefix = folder / "prefix";
  fs::path root = folder / "package";
  std::string placeholder = "/opt/host_placehold_placehold";
  payload::Request request{.package_name = "demo",
                           .prefix = prefix,
                           .placeholder = placeholder,
                           .build_folders = {"/opt/build", "/opt/work"},
                           .site_packages = "lib/python3.12/site-packages",
                           .destination = root};
  payload::Rules& rules = request.rules;
  std::vector<payload::Entry> entries;
  RecordingReporter reporter;
};

}  // namespace pkgbuild::testing
