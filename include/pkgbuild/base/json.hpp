#pragma once

#include <concepts>
#include <variant>

#include "pkgbuild/base/error.hpp"
#include "pkgbuild/base/text.hpp"

namespace pkgbuild {

/// A JSON value with sorted keys. nlohmann_json reads and writes it, in one source file: its header would
/// otherwise double the time of a clean build. Asking for the wrong type throws InputError.
class Json {
 public:
  using Array = std::vector<Json>;
  using Object = std::map<std::string, Json, std::less<>>;

  Json();
  Json(std::nullptr_t);
  Json(bool value);
  Json(std::int64_t value);
  template <std::integral T>
  Json(T value) : Json(static_cast<std::int64_t>(value)) {}
  Json(double value);
  Json(const char* value);
  Json(std::string_view value);
  Json(std::string value);
  Json(Array value);
  Json(Object value);
  Json(const Strings& values);
  Json(const StringMap& values);

  Json(const Json& other);
  Json(Json&& other) noexcept;
  Json& operator=(const Json& other);
  Json& operator=(Json&& other) noexcept;
  ~Json();

  /// `origin` names the text in the InputError for malformed JSON.
  static Json parse(std::string_view text, std::string_view origin);
  static Json load(const fs::path& file);
  /// Compact if `indent` is negative. No newline at the end.
  [[nodiscard]] std::string dump(int indent = -1) const;

  [[nodiscard]] bool is_null() const { return std::holds_alternative<std::nullptr_t>(value_); }
  [[nodiscard]] bool is_bool() const { return std::holds_alternative<bool>(value_); }
  [[nodiscard]] bool is_integer() const { return std::holds_alternative<std::int64_t>(value_); }
  [[nodiscard]] bool is_number() const { return is_integer() || std::holds_alternative<double>(value_); }
  [[nodiscard]] bool is_string() const { return std::holds_alternative<std::string>(value_); }
  [[nodiscard]] bool is_array() const { return std::holds_alternative<Array>(value_); }
  [[nodiscard]] bool is_object() const { return std::holds_alternative<Object>(value_); }

  [[nodiscard]] bool boolean() const;
  [[nodiscard]] std::int64_t integer() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] const std::string& string() const;
  /// Null reads as empty in these four.
  [[nodiscard]] const Array& array() const;
  [[nodiscard]] const Object& object() const;
  [[nodiscard]] Strings strings() const;
  [[nodiscard]] StringMap string_map() const;
  [[nodiscard]] std::string string_or(std::string_view fallback) const;
  [[nodiscard]] std::int64_t integer_or(std::int64_t fallback) const;

  /// Null if this is no object or lacks the key.
  const Json& operator[](std::string_view key) const;
  [[nodiscard]] bool contains(std::string_view key) const;

  /// These turn null into an object or an array first.
  Json& set(std::string_view key, Json value);
  Json& member(std::string_view key);
  void erase(std::string_view key);
  void push_back(Json value);

  bool operator==(const Json& other) const;

 private:
  std::variant<std::nullptr_t, bool, std::int64_t, double, std::string, Array, Object> value_;
};

}  // namespace pkgbuild
