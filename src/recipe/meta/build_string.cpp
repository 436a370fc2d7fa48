#include "build_string.hpp"

#include <algorithm>

#include "../front_end.hpp"
#include "pkgbuild/base/regex.hpp"
#include "pkgbuild/spec/record.hpp"

namespace pkgbuild::recipe::meta {
namespace {

struct Language {
  std::string_view package;
  std::string_view prefix;
  /// How many parts of its version are shown.
  std::size_t parts;
};
constexpr std::array<Language, 6> languages = {{{"numpy", "np", 2},
                                                {"python", "py", 2},
                                                {"perl", "pl", 3},
                                                {"lua", "lua", 2},
                                                {"r-base", "r", 2},
                                                {"mro-base", "mro", 3}}};

/// Such as "np126py312": the languages that the package was built against and needs to run. Then its features.
std::string languages_part(const Output& output, const Strings& run, const HostVersion& host) {
  const Strings run_names = run | std::views::transform(spec::name_of) | std::ranges::to<Strings>();
  std::string text;
  for (const Language& language : languages) {
    const auto version = contains(run_names, language.package) ? host(language.package) : std::nullopt;
    const bool is_unpinned_numpy = language.package == "numpy" && !output.pins_numpy;
    if (!version || is_unpinned_numpy) continue;
    Strings parts = words(*version, ". ");
    parts.resize(output.rules.noarch == language.package ? 0 : std::min(parts.size(), language.parts));
    text.append(language.prefix).append(join(parts, ""));
  }
  for (const std::string& feature : words(output.index["features"].string_or(""))) {
    text += (text.empty() ? "" : "_") + feature;
  }
  return text;
}

}  // namespace

Json hashed_keys(const variant::Variant& used, const variant::Config& config, bool pins_numpy) {
  Strings spelt_out = {"python", "r_base", "perl", "lua"};
  append(spelt_out, config.extended.at("ignore_version"));
  if (pins_numpy) spelt_out.emplace_back("numpy");
  Json hashed = Json::Object{};
  for (const auto& [key, value] : used) {
    // conda-build compares by prefix, so python_min stays out too. A value with a build string goes in.
    const bool is_left_out = std::ranges::any_of(spelt_out, [&](const auto& name) { return key.starts_with(name); });
    if (!is_left_out || value.contains(' ')) hashed.set(key, value);
  }
  if (hashed.object().size() == 1) hashed.erase("target_platform");
  return hashed;
}

Json with_virtual_packages(Json hashed, const Strings& run) {
  for (const std::string& spec : run) {
    const std::string name = spec.substr(0, spec.find(' '));
    if (name.starts_with("__") && (spec != name || !hashed.contains(name))) hashed.set(name, spec);
  }
  return hashed;
}

std::string build_string(const Output& output, const Json& hashed, const Strings& run, const HostVersion& host) {
  if (output.build_string_pattern.empty()) return output.build_string;
  const std::string hash = hashed.object().empty() ? "" : "h" + hash_of(hashed);
  std::string text = replace_all(output.build_string_pattern, fmt::format("h{}", hash_placeholder), hash);
  if (!text.contains(languages_placeholder)) return text;
  text = replace_all(text, languages_placeholder, languages_part(output, run, host));
  return text.starts_with('_') ? text.substr(1) : text;
}

std::string any_hash(const Output& output) {
  if (output.build_string_pattern.empty()) return output.build_string;
  if (output.hashed.object().empty() || !Regex(R"([\w.+]+)").full_match(output.build_string)) {
    return fmt::format("*{}", output.build_number);
  }
  return replace_all(output.build_string, "h" + hash_of(output.hashed), "h*");
}

}  // namespace pkgbuild::recipe::meta
