#include "pkgbuild/wheel/headers.hpp"

#include <algorithm>

#include "pkgbuild/base/error.hpp"
#include "spec/wheel_metadata.hpp"

namespace pkgbuild::wheel {

Headers::Headers(std::string_view text, const std::string& origin) {
  spec::WheelMetadata parsed = spec::WheelMetadata::parse(text);
  if (parsed.bad_line != 0)
    throw InputError(Location{origin, parsed.bad_line}, "expected a field such as 'Name: value'");
  for (auto& [name, value] : parsed.fields) fields_.push_back({std::move(name), std::move(value)});
  body_ = std::move(parsed.body);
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
