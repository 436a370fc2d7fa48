#include "wheel_metadata.hpp"

namespace pkgbuild::spec {

WheelMetadata WheelMetadata::parse(std::string_view text) {
  WheelMetadata metadata;
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  for (int number = 1; !text.empty(); ++number) {
    const std::size_t length = std::min(text.find('\n'), text.size() - 1) + 1;
    const std::string_view line = trim(text.substr(0, length), "\r\n");
    if (line.empty()) break;
    text.remove_prefix(length);
    const std::size_t colon = line.find(':');
    if ((line.front() == ' ' || line.front() == '\t') && !metadata.fields.empty()) {
      metadata.fields.back().second += fmt::format("\n{}", line);
    } else if (colon != std::string_view::npos) {
      metadata.fields.emplace_back(line.substr(0, colon), trim(line.substr(colon + 1)));
    } else if (metadata.bad_line == 0) {
      metadata.bad_line = number;
    }
  }
  metadata.body = text;
  return metadata;
}

std::vector<std::pair<std::string, std::string>> WheelMetadata::normalized() const {
  auto all = fields;
  for (auto& [name, value] : all) name = lower(name);
  if (!trim(body).empty()) all.emplace_back("description", body.substr(body.find('\n') + 1));
  return all;
}

Strings WheelMetadata::all(std::string_view name) const {
  Strings values;
  for (const auto& [field, value] : fields) {
    if (lower(field) == name) values.push_back(value);
  }
  if (name == "description" && !trim(body).empty()) values.push_back(normalized().back().second);
  return values;
}

std::string WheelMetadata::first(std::string_view name) const {
  const Strings values = all(name);
  return values.empty() ? "" : values.front();
}

}  // namespace pkgbuild::spec
