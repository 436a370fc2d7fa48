#include "patches.hpp"

#include <algorithm>

namespace pkgbuild::channel {
namespace {

/// An instruction for a .tar.bz2 also holds for the .conda of the same name.
Strings in_both_formats(const std::string& name) {
  constexpr std::string_view old_format = ".tar.bz2";
  if (!name.ends_with(old_format)) return {name};
  return {name, name.substr(0, name.size() - old_format.size()) + ".conda"};
}

}  // namespace

Patches::Patches(std::string_view text, const std::string& origin) {
  const Json instructions = Json::parse(text, origin);
  try {
    if (!instructions.is_object()) throw InputError("they are no JSON object");
    if (instructions["patch_instructions_version"].integer_or(1) > 1) throw InputError("their version is above 1");
    for (const auto& [key, value] : instructions.object()) {
      // Other keys may be a later indexer's.
      const auto meant = nearest(key, {"packages", "packages.conda", "remove", "revoke"});
      if (meant && meant != key) throw InputError(fmt::format("'{}' should be '{}'", key, *meant));
    }
    for (const char* list : {"packages", "packages.conda"}) {
      for (const auto& [name, change] : instructions[list].object()) {
        // Each throws for a value of the wrong type.
        spec::record_from_json(change.object());
        for (const std::string& file : in_both_formats(name)) changes_[file].push_back(change);
      }
    }
    for (const auto& [key, files] : {std::pair{"revoke", &revoked_}, std::pair{"remove", &removed_}}) {
      for (const std::string& name : instructions[key].strings()) {
        std::ranges::copy(in_both_formats(name), std::inserter(*files, files->end()));
      }
    }
  } catch (const InputError& error) {
    throw InputError({.file = origin}, fmt::format("these repodata patches cannot be applied: {}", error.what()),
                     "repair or remove the file; until then the index stays as it is");
  }
}

void Patches::apply(IndexEntries& entries) const {
  const auto edit = [&](const std::string& name, const std::function<void(Json&)>& change) {
    const auto entry = entries.find(name);
    if (entry == entries.end()) return;
    Json record = Json::parse(entry->second.record, name);
    change(record);
    entry->second.record = record.dump();
  };
  for (const auto& [name, changes] : changes_) {
    edit(name, [&](Json& record) {
      for (const Json& change : changes) {
        for (const auto& [key, value] : change.object()) {
          record.set(key, value);
          if (value.is_null()) record.erase(key);
        }
      }
    });
  }
  for (const std::string& name : revoked_) {
    edit(name,
         [](Json& record) { record.set("revoked", true).member("depends").push_back("package_has_been_revoked"); });
  }
  for (const std::string& name : removed_) {
    if (const auto entry = entries.find(name); entry != entries.end()) entry->second.is_removed = true;
  }
}

}  // namespace pkgbuild::channel
