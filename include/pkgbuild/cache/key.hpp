#pragma once

#include "pkgbuild/base/text.hpp"

namespace pkgbuild::cache {

/// Labelled inputs. They are stored beside an entry, so that a miss can be explained.
class Key {
 public:
  /// `kind` names the entry's format and its version, such as "prefix 1".
  explicit Key(std::string_view kind);

  Key& add(std::string label, std::string value);
  Key& add(std::string label, const Strings& values);
  Key& add(std::string_view label, const StringMap& values);

  [[nodiscard]] const StringMap& fields() const { return fields_; }
  [[nodiscard]] std::string digest() const;

 private:
  StringMap fields_;
};

/// One line for each field that was added, removed or changed.
Strings differences(const StringMap& before, const StringMap& after);

}  // namespace pkgbuild::cache
