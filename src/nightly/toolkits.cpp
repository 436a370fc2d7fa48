#include "toolkits.hpp"

#include "values.hpp"

namespace pkgbuild::nightly {

using variant::Backend;

bool is_toolkit_key(std::string_view key) {
  return key == "cuda" || key == "rocm" || key == "cpu";
}

Strings Toolkits::read(const yaml::Entry& entry) {
  Strings values;
  for (const yaml::Node& item : entry.value.items()) {
    if (entry.key == "cpu" && !item.boolean_or(false)) continue;
    const bool cpu = entry.key == "cpu" || lower(item.text()) == "cpu";
    const Backend gpu = entry.key == "cuda" ? Backend::cuda : Backend::rocm;
    values.push_back(cpu ? add(Backend::cpu, "", item.where()) : add(gpu, item.text(), item.where()));
  }
  return values;
}

const variant::Target& Toolkits::target(const std::string& toolkit, const std::string& architectures,
                                        const Location& where) {
  const variant::Target& plain = targets_.at({toolkit, ""});
  if (plain.toolchain.backend == Backend::cpu) return plain;
  if (!targets_.contains({toolkit, architectures})) {
    variant::Target selected = select(plain.toolchain.backend, plain.toolchain.version, architectures, where);
    targets_.emplace(std::pair{toolkit, architectures}, std::move(selected));
  }
  return targets_.at({toolkit, architectures});
}

variant::Target Toolkits::select(Backend backend, const std::string& version, const std::string& architectures,
                                 const Location& where) const {
  return locate_errors(where, [&] { return variant::select_target(backend, version, architectures, user_folders_); });
}

std::string Toolkits::add(Backend backend, const std::string& version, const Location& where) {
  variant::Target target = select(backend, version, "", where);
  std::string toolkit = replace_all(lower(variant::label(target.toolchain)), " ", "");
  targets_.emplace(std::pair{toolkit, std::string()}, std::move(target));
  return toolkit;
}

}  // namespace pkgbuild::nightly
