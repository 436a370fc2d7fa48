#include "pkgbuild/wheel/headers.hpp"

#include <algorithm>

#include "pkgbuild/base/error.hpp"

namespace pkgbuild::wheel {

Headers::Headers(std::string_view text, const std::string& origin) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  for (int number = 1; !text.empty(); ++number) {
    const std::size_t length = std::min(text.find('\n'), text.size() - 1) + 1;
    const std::string_view line = trim(text.substr(0, length), "\r\n");
    if (line.empty()) break;
    text.remove_prefix(length);

    const std::size_t colon = line.find(':');
    if ((line.front() == ' ' || line.front() == '\t') && !fields_.empty()) {
      fields_.back().value += fmt::format("\n{}", line);
    } else if (colon != std::string_view::npos) {
      fields_.push_back({std::string(line.substr(0, colon)), std::string(trim(line.substr(colon + 1)))});
    } else {
      throw InputError(Location{origin, number}, "expected a field such as 'Name: value'");
    }
  }
  body_ = text;
}

std::string Headers::value(std::string_view name) const {
  const Strings all = values(name);
  return all.empty() ? "" : all.front();
}

Strings Headers::values(std::string_view name) const {
  Strings found;
  for (const Field& field : fields_) {
    if (lower(field.name) == lower(name)) found.push_back(field.value);
  }
  return found;
}

void Headers::set(std::string_view name, const Strings& values) {
  const auto has_name = [&](const Field& field) { return lower(field.name) == lower(name); };
  auto place = std::ranges::find_if(fields_, has_name) - fields_.begin();
  std::erase_if(fields_, has_name);
  for (const std::string& value : values) fields_.insert(fields_.begin() + place++, {std::string(name), value});
}

std::string Headers::text() const {
  std::string text;
  for (const Field& field : fields_) text += fmt::format("{}: {}\n", field.name, field.value);
  return text + body_;
}

}  // namespace pkgbuild::wheel
