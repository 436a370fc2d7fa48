#include "pkgbuild/channel/destination.hpp"

#include <array>
#include <ranges>

#include "destinations/folder.hpp"
#include "destinations/opening.hpp"
#include "index/static_channel.hpp"
#include "pkgbuild/base/escape.hpp"
#include "pkgbuild/base/ini.hpp"
#include "pkgbuild/base/regex.hpp"

namespace pkgbuild::channel {
namespace {

struct Kind {
  std::string_view prefix;
  /// Stands for what follows the prefix, in help and hints.
  std::string_view placeholder;
  std::unique_ptr<Destination> (*open)(const Opening&);
  /// Separated by spaces.
  std::string_view settings;
  std::string_view variables;
};

std::unique_ptr<Destination> open_folder(const Opening& opening) {
  const fs::path folder = opening.address;
  return std::make_unique<StaticChannel>(folder, folder_store(folder), opening.reporter);
}

#define PKGBUILD_LIST_DESTINATION(...) Kind{__VA_ARGS__},
constexpr std::array kinds{PKGBUILD_DESTINATIONS(PKGBUILD_LIST_DESTINATION) Kind{.open = open_folder}};

struct Target {
  const Kind& kind;
  std::string address;
  yaml::Node settings;
};

std::string folder_address(const std::string& text, const fs::path& base, const Access& access) {
  static const Regex scheme(R"(^[a-z][a-z0-9+.-]*:)");
  if (text.starts_with("file:///")) return url_decode(text.substr(std::string_view("file://").size()));
  if (scheme.search(text))
    throw InputError(fmt::format("'{}' is not a destination", redact(text)), "give a folder, " + destination_forms());
  return text.starts_with("~/") ? access.home / text.substr(2) : base / text;
}

Target target_of(const std::string& text, const fs::path& base, const Access& access) {
  if (text.empty()) return {.kind = kinds.front()};
  for (const Kind& kind : kinds) {
    if (!kind.prefix.empty() && text.starts_with(kind.prefix)) return {kind, text.substr(kind.prefix.size())};
  }
  return {kinds.back(), folder_address(text, base, access)};
}

Target named_target(const yaml::Node& entry, const Access& access) {
  const yaml::Node to = entry.is_scalar() ? entry : entry.required("to");
  std::optional<Target> target;
  try {
    target.emplace(target_of(to.text(), access.config_folder, access));
  } catch (const InputError& error) {
    throw InputError(to.where(), error.what(), error.hint());
  }
  if (entry.is_map()) {
    yaml::reject_unknown_keys(entry, words(fmt::format("to {}", target->kind.settings)));
    target->settings = entry;
  }
  return *target;
}

/// A bare word may be a name. It stands for a folder unless it looks like a slip, which would publish to nowhere.
Target resolve_word(const std::string& word, const Access& access) {
  const fs::path file = access.config_folder / "settings.yaml";
  const yaml::Node settings = fs::exists(file) ? yaml::load(file) : yaml::Node();
  const yaml::Node named = settings["destinations"];
  if (named.contains(word)) return named_target(named[word], access);
  if (fs::is_directory(access.base_folder / word)) return target_of(word, access.base_folder, access);

  const fs::path pypirc = access.home / ".pypirc";
  const Ini indexes = read_ini(pypirc);
  if (const auto index = indexes.find(word); index != indexes.end() && index->second.contains("repository")) {
    return target_of("pypi+" + index->second.at("repository"), {}, access);
  }
  if (word == "pypi" || word == "testpypi") {
    throw InputError(fmt::format("{} has no `repository` under [{}]", pypirc.string(), word),
                     "add the index's upload address there, or give it as pypi+URL");
  }
  // The word may be defined under a misspelt key, or with too little indentation.
  if (named.is_null() || settings.contains(word)) yaml::reject_unknown_keys(settings, {"destinations"});
  Strings names;
  for (const yaml::Entry& entry : named.entries()) names.push_back(entry.key);
  for (const auto& [name, section] : indexes) names.push_back(name);
  if (const auto meant = nearest(word, names)) {
    throw InputError(fmt::format("no destination is named '{}'", word),
                     fmt::format("did you mean '{}'? For a new folder, write ./{}", *meant, word));
  }
  return target_of(word, access.base_folder, access);
}

Target resolve(const std::string& text, const Access& access) {
  const bool is_word = !text.empty() && text.find_first_of("/:") == std::string::npos;
  return is_word ? resolve_word(text, access) : target_of(text, access.base_folder, access);
}

}  // namespace

void Destination::download(const StoredFile& file, const fs::path& /*path*/) {
  throw Failure(fmt::format("{} cannot be downloaded from {}", file.record.file_name, name()));
}

void check_label(std::string_view label) {
  static const Regex form(R"((?=.{1,128}$)[A-Za-z0-9][\w.+-]*(?:/\w[\w.+-]*)*)");
  if (!form.full_match(label)) {
    throw InputError(fmt::format("'{}' cannot be a label", label),
                     "use up to 128 letters, digits and ._-/, starting with a letter");
  }
  for (const std::string& part : split(label, '/') | std::views::drop(1)) {
    if (is_subdir(part) || part == wheel_subdir || part == "index.html") {
      throw InputError(fmt::format("'{}' cannot be a label: {} names a part of a channel", label, part));
    }
  }
}

std::string destination_forms() {
  Strings forms;
  for (const Kind& kind : kinds) {
    if (!kind.prefix.empty()) forms.push_back(fmt::format("{}{}", kind.prefix, kind.placeholder));
  }
  return join(forms, ", ") + " or a name from the settings";
}

std::unique_ptr<Destination> open_destination(const std::string& text, const Access& access, Reporter& reporter) {
  const Target target = resolve(text, access);
  return target.kind.open(
      {.address = target.address, .settings = target.settings, .access = access, .reporter = reporter});
}

Strings destination_variables(const std::string& text, const Access& access) {
  const Target target = resolve(text, access);
  Strings names = words(target.kind.variables);
  append(names, target.settings["token_variable"].texts());
  return names;
}

}  // namespace pkgbuild::channel
