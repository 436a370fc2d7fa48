#include "wheel_metadata.hpp"

#include <algorithm>

namespace pkgbuild::channel {

WheelMetadata WheelMetadata::parse(std::string_view text) {
  WheelMetadata metadata;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find('\n'), text.size() - 1);
    std::string_view line = text.substr(0, end + 1);
    text.remove_prefix(end + 1);
    while (line.ends_with('\n') || line.ends_with('\r')) line.remove_suffix(1);
    if (line.empty()) break;
    if (line.starts_with(' ') || line.starts_with('\t')) {
      if (!metadata.fields.empty()) metadata.fields.back().second += fmt::format("\n{}", line);
    } else if (const std::size_t colon = line.find(':'); colon != std::string_view::npos) {
      metadata.fields.emplace_back(lower(line.substr(0, colon)), trim(line.substr(colon + 1)));
    }
  }
  if (!trim(text).empty()) metadata.fields.emplace_back("description", text);
  return metadata;
}

Strings WheelMetadata::all(std::string_view name) const {
  Strings values;
  for (const auto& [field, value] : fields) {
    if (field == name) values.push_back(value);
  }
  return values;
}

std::string WheelMetadata::first(std::string_view name) const {
  const Strings values = all(name);
  return values.empty() ? "" : values.front();
}

}  // namespace pkgbuild::channel
