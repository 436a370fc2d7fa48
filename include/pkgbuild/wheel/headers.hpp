#pragma once

#include "pkgbuild/base/text.hpp"

namespace pkgbuild::wheel {

/// A METADATA or WHEEL file: fields in the manner of e-mail, then a description. What is not changed keeps its text.
class Headers {
 public:
  Headers() = default;
  /// `origin` names the file in the InputError for a line that is no field.
  Headers(std::string_view text, const std::string& origin);

  /// Names match in any case. Empty if there is no such field.
  [[nodiscard]] std::string value(std::string_view name) const;
  [[nodiscard]] Strings values(std::string_view name) const;
  /// Replaces all fields of that name, at the place of the first.
  void set(std::string_view name, const Strings& values);

  [[nodiscard]] std::string text() const;

 private:
  struct Field {
    std::string name;
    std::string value;
  };

  std::vector<Field> fields_;
  /// From the empty line on.
  std::string body_;
};

}  // namespace pkgbuild::wheel
