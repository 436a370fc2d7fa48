#include <algorithm>
#include <set>

#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/base/regex.hpp"
#include "pkgbuild/wheel/unpacked.hpp"
#include "spec/wheel_record.hpp"

namespace pkgbuild::wheel {
namespace {

std::optional<fs::path> find_dist_info(const Strings& paths, std::string_view name) {
  std::vector<fs::path> found;
  for (const std::string& path : paths) {
    if (glob_match("site-packages/*.dist-info/METADATA", path) ||
        glob_match("Lib/site-packages/*.dist-info/METADATA", path) ||
        glob_match("lib/python*/site-packages/*.dist-info/METADATA", path)) {
      found.push_back(fs::path(path).parent_path());
    }
  }
  if (found.empty()) return std::nullopt;
  if (found.size() == 1) return found.front();
  for (const fs::path& folder : found) {
    const std::string project = split(folder.filename().string(), '-').front();
    if (spec::normalize_project_name(project) == spec::normalize_project_name(name)) return folder;
  }
  throw Failure(fmt::format("{} installs {} Python distributions, and a wheel holds one", name, found.size()),
                "give each an output of its own");
}

/// The programs that an installer makes from entry_points.txt.
Strings generated_scripts(const fs::path& dist_info) {
  Strings names;
  if (!fs::exists(dist_info / "entry_points.txt")) return names;
  bool in_scripts = false;
  for (const std::string& line : lines(read_text(dist_info / "entry_points.txt"))) {
    if (line.starts_with('[')) {
      in_scripts = contains({"[console_scripts]", "[gui_scripts]"}, trim(line));
    } else if (in_scripts && line.contains('=')) {
      names.emplace_back(trim(split(line, '=').front()));
    }
  }
  return names;
}

void set_interpreter(const fs::path& file, std::string_view interpreter) {
  if (File::open_to_read(file).read_at(0, 2) != "#!") return;
  // The second form is what pip writes for an interpreter with a long path.
  static const Regex first_line(R"(\A#!(.*python.*|/bin/sh\n'''exec' .*\n' ''')\n)");
  write_file(file, first_line.replace(read_file(file), fmt::format("#!{}\n", interpreter)), 0777);
}

/// Wheels have no links, so a link's target is copied. A script gets back the first line that installers replace.
void copy_member(const fs::path& from, const fs::path& to, bool is_script) {
  if (!fs::exists(from)) throw Failure(fmt::format("{} links to a file outside the package", from.filename().string()));
  if (fs::is_directory(from)) {
    copy_tree(fs::canonical(from), to);
    return;
  }
  copy_entry(fs::canonical(from), to);
  if (is_script) set_interpreter(to, "python");
}

}  // namespace

void use_python_on_path(const fs::path& folder) {
  if (!fs::is_directory(folder)) return;
  for (const std::string& name : list_files(folder)) set_interpreter(folder / name, "/usr/bin/env python");
}

std::optional<Unpacked> collect_installed(const fs::path& prefix, const Strings& paths, std::string_view name,
                                          const fs::path& root) {
  const auto dist_info = find_dist_info(paths, name);
  if (!dist_info) return std::nullopt;
  const fs::path site_packages = dist_info->parent_path();
  const fs::path data = root / dist_info->filename().replace_extension(".data");
  const Strings generated = generated_scripts(prefix / *dist_info);

  // Outside site-packages, RECORD tells the distribution's own files from the rest of the package.
  std::set<fs::path> recorded;
  if (const fs::path record = prefix / *dist_info / "RECORD"; fs::exists(record)) {
    for (const spec::RecordRow& row : spec::parse_record(read_file(record))) {
      const fs::path site = site_packages == "Lib/site-packages" ? site_packages : "lib/python/site-packages";
      recorded.insert((site / row.path).lexically_normal());
    }
  }

  for (const fs::path path : paths) {
    const std::string file_name = path.filename();
    const fs::path folder = path.parent_path();
    if (folder.filename() == "__pycache__") continue;
    if (is_inside(path, site_packages)) {
      const fs::path member = path.lexically_relative(site_packages);
      const bool foreign = member.begin()->extension() == ".dist-info" && !is_inside(path, *dist_info);
      const bool installers =
          folder == *dist_info && contains({"INSTALLER", "REQUESTED", "direct_url.json"}, file_name);
      if (!foreign && !installers) copy_member(prefix / path, root / member, false);
    } else if (folder == "bin" || folder == "python-scripts") {
      if (recorded.contains(fs::path("bin") / file_name) && !contains(generated, file_name)) {
        copy_member(prefix / path, data / "scripts" / file_name, true);
      }
    } else if (folder == "Scripts") {
      // A script that got a program of pkgbuild's is NAME-script.py now, and RECORD has its old name.
      constexpr std::string_view ending = "-script.py";
      const bool has_ending = file_name.ends_with(ending);
      const std::string command =
          has_ending ? file_name.substr(0, file_name.size() - ending.size()) : path.stem().string();
      if (contains(generated, command)) continue;
      if (recorded.contains(path)) {
        copy_member(prefix / path, data / "scripts" / file_name, false);
      } else if (has_ending && recorded.contains(folder / command)) {
        copy_member(prefix / path, data / "scripts" / (command + ".py"), false);
      }
    } else if (recorded.contains(path)) {
      copy_member(prefix / path, data / "data" / path, false);
    }
  }
  return open_folder(root);
}

}  // namespace pkgbuild::wheel
