#include "pkgbuild/base/ini.hpp"

#include "pkgbuild/base/files.hpp"

namespace pkgbuild {

Ini read_ini(const fs::path& file) {
  Ini ini;
  if (!fs::exists(file)) return ini;
  StringMap* section = nullptr;
  std::string* value = nullptr;
  std::size_t key_indent = 0;
  int number = 0;
  for (const std::string& line : lines(read_text(file))) {
    ++number;
    const std::string_view text = trim(line);
    if (text.empty() || text.starts_with('#') || text.starts_with(';')) continue;
    const std::size_t indent = line.find_first_not_of(" \t");
    const std::size_t separator = text.find_first_of("=:");
    if (value != nullptr && indent > key_indent) {
      *value = std::string(trim(fmt::format("{}\n{}", *value, text)));
    } else if (text.starts_with('[') && text.contains(']')) {
      section = &ini[std::string(trim(text.substr(1, text.rfind(']') - 1)))];
      value = nullptr;
    } else if (section != nullptr && separator != std::string_view::npos) {
      value = &(*section)[lower(trim(text.substr(0, separator)))];
      *value = trim(text.substr(separator + 1));
      key_indent = indent;
    } else {
      throw InputError(fmt::format("{}:{}: expected [section], or key = value below one", file.string(), number));
    }
  }
  return ini;
}

}  // namespace pkgbuild
