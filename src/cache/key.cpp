#include "pkgbuild/cache/key.hpp"

#include "pkgbuild/base/digest.hpp"
#include "pkgbuild/base/escape.hpp"

namespace pkgbuild::cache {

Key::Key(std::string_view kind) : fields_{{"format", std::string(kind)}} {}

Key& Key::add(std::string label, std::string value) {
  fields_.insert_or_assign(std::move(label), std::move(value));
  return *this;
}

Key& Key::add(std::string label, const Strings& values) {
  return add(std::move(label), shell_join(values));
}

Key& Key::add(std::string_view label, const StringMap& values) {
  for (const auto& [name, value] : values) add(fmt::format("{} {}", label, name), value);
  return *this;
}

std::string Key::digest() const {
  Hasher hasher;
  for (const auto& [label, value] : fields_) {
    hasher.update(fmt::format("{} {}\n", label.size(), value.size())).update(label).update(value);
  }
  constexpr std::size_t digits = 32;
  return hasher.hex().substr(0, digits);
}

Strings differences(const StringMap& before, const StringMap& after) {
  constexpr std::size_t longest_shown = 48;
  Strings found;
  for (const auto& [label, value] : after) {
    const auto old = before.find(label);
    if (old == before.end()) {
      found.push_back(label + " is new");
    } else if (old->second != value) {
      const bool is_short = std::max(value.size(), old->second.size()) <= longest_shown && !value.contains('\n');
      found.push_back(is_short ? fmt::format("{} changed from {} to {}", label, old->second, value)
                               : label + " changed");
    }
  }
  for (const auto& [label, value] : before) {
    if (!after.contains(label)) found.push_back(label + " is gone");
  }
  return found;
}

}  // namespace pkgbuild::cache
