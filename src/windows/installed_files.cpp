#include "installed_files.hpp"

#include "pkgbuild/base/folders.hpp"
#include "spec/entry_point.hpp"

namespace pkgbuild::windows {
namespace {

constexpr std::string_view script_ending = "-script.py";

/// A link needs rights that few Windows users have.
void replace_link(const fs::path& link, const payload::Request& request) {
  const fs::path text = fs::read_symlink(link);
  const fs::path target = is_inside(text, request.placeholder)
                              ? request.prefix / text.lexically_relative(request.placeholder)
                              : link.parent_path() / text;
  if (fs::is_regular_file(target) && is_inside(fs::canonical(target), fs::canonical(request.prefix)))
    copy_entry(fs::canonical(target), link);
}

/// Installers replace one spelling of the prefix, and Wine's programs have written two more.
void use_one_spelling(const fs::path& file, const std::string& prefix) {
  const MappedFile mapped(file);
  if (mapped.bytes().contains('\0') || !mapped.bytes().contains("Z:")) return;
  std::string text(mapped.bytes());
  for (const char* separator : {"/", "\\", "\\\\"})
    text = replace_all(text, "Z:" + replace_all(prefix, "/", separator), prefix);
  if (text != mapped.bytes()) write_file(file, text, static_cast<unsigned>(fs::status(file).permissions()));
}

/// Linux's pip leaves NAME with a #! line. Windows' leaves a NAME.exe that holds the path of the build's Python, and
/// the script as a stored member of a ZIP file at its end.
void adopt_python_script(const fs::path& file) {
  const std::string bytes = read_file(file);
  std::size_t start = 0;
  std::size_t end = bytes.size();
  if (file.extension() == ".exe") {
    constexpr std::string_view member = "__main__.py";
    const std::size_t line = bytes.rfind("#!Z:\\pkgbuild\\");
    start = line == std::string::npos ? line : bytes.find(member, line);
    if (start == std::string::npos) return;
    start += member.size();
    end = bytes.find("PK\1\2", start);
  } else if (file.has_extension() || !bytes.starts_with("#!") ||
             !bytes.substr(0, bytes.find('\n')).contains("python")) {
    return;
  } else {
    start = bytes.find('\n') + 1;
  }
  write_file(fs::path(file).replace_extension().string() + std::string(script_ending),
             bytes.substr(start, end - start));
  fs::remove(file);
}

void write_entry_point(const fs::path& scripts, const std::string& text) {
  const spec::EntryPoint entry = spec::parse_entry_point(text);
  write_file(scripts / (entry.command + std::string(script_ending)), entry.script());
}

}  // namespace

void add_script_programs(const fs::path& prefix, const EntryPointProgram& program) {
  if (!fs::is_directory(prefix / "Scripts")) return;
  for (const std::string& name : list_files(prefix / "Scripts")) {
    if (!name.ends_with(script_ending)) continue;
    const fs::path file = prefix / "Scripts" / (name.substr(0, name.size() - script_ending.size()) + ".exe");
    if (!fs::exists(file)) write_file(file, read_file(program()), 0777);
  }
}

void finish_files(payload::Request& request, const EntryPointProgram& program) {
  payload::Rules& rules = request.rules;
  for (const std::string& path : payload::new_files(request.prefix, request.installed)) {
    const fs::path file = request.prefix / path;
    if (fs::is_symlink(file)) replace_link(file, request);
    if (fs::is_symlink(file)) continue;
    use_one_spelling(file, request.placeholder);
    if (path.starts_with("Scripts/")) adopt_python_script(file);
  }
  rules.skip_compile_pyc.emplace_back("Scripts/*");
  // Installers change no binary on Windows.
  rules.detect_binary_files_with_prefix = false;
  rules.binary_has_prefix_files.clear();
  for (const auto& [action, file] : std::exchange(rules.link_scripts, {})) {
    write_file(request.prefix / "Scripts" / fmt::format(".{}-{}.bat", request.package_name, action), read_file(file));
  }
  if (rules.noarch == "python" || rules.python_version_independent) {
    // The installer makes these.
    for (const std::string& text : rules.entry_points)
      fs::remove(request.prefix / "Scripts" / (spec::parse_entry_point(text).command + std::string(script_ending)));
  } else {
    for (const std::string& text : std::exchange(rules.entry_points, {}))
      write_entry_point(request.prefix / "Scripts", text);
  }
  add_script_programs(request.prefix, program);
}

}  // namespace pkgbuild::windows
