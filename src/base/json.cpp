#include "pkgbuild/base/json.hpp"

#include <array>

namespace pkgbuild {
namespace {

template <class T, class Variant>
auto& as(Variant& value, std::string_view wanted) {
  constexpr std::array kinds{"null", "a boolean", "an integer", "a number", "a string", "an array", "an object"};
  auto* held = std::get_if<T>(&value);
  if (held == nullptr) throw InputError(fmt::format("expected {} in JSON, found {}", wanted, kinds.at(value.index())));
  return *held;
}

}  // namespace

Json::Json() = default;
Json::Json(std::nullptr_t) {}
Json::Json(bool value) : value_(value) {}
Json::Json(std::int64_t value) : value_(value) {}
Json::Json(double value) : value_(value) {}
Json::Json(const char* value) : value_(std::string(value)) {}
Json::Json(std::string_view value) : value_(std::string(value)) {}
Json::Json(std::string value) : value_(std::move(value)) {}
Json::Json(Array value) : value_(std::move(value)) {}
Json::Json(Object value) : value_(std::move(value)) {}
Json::Json(const Strings& values) : value_(Array(values.begin(), values.end())) {}
Json::Json(const StringMap& values) : value_(Object(values.begin(), values.end())) {}

Json::Json(const Json& other) = default;
Json::Json(Json&& other) noexcept = default;
Json::~Json() = default;

// Both go through a temporary, because `other` may be a part of this value.
Json& Json::operator=(const Json& other) {
  if (this != &other) *this = Json(other);
  return *this;
}

Json& Json::operator=(Json&& other) noexcept {
  auto taken = std::move(other.value_);
  value_ = std::move(taken);
  return *this;
}

bool Json::boolean() const {
  return as<bool>(value_, "a boolean");
}

std::int64_t Json::integer() const {
  return as<std::int64_t>(value_, "an integer");
}

double Json::number() const {
  return is_integer() ? static_cast<double>(integer()) : as<double>(value_, "a number");
}

const std::string& Json::string() const {
  return as<std::string>(value_, "a string");
}

const Json::Array& Json::array() const {
  static const Array empty;
  return is_null() ? empty : as<Array>(value_, "an array");
}

const Json::Object& Json::object() const {
  static const Object empty;
  return is_null() ? empty : as<Object>(value_, "an object");
}

Strings Json::strings() const {
  Strings result;
  for (const Json& item : array()) result.push_back(item.string());
  return result;
}

StringMap Json::string_map() const {
  StringMap result;
  for (const auto& [key, value] : object()) result.emplace(key, value.string());
  return result;
}

std::string Json::string_or(std::string_view fallback) const {
  return is_string() ? string() : std::string(fallback);
}

std::int64_t Json::integer_or(std::int64_t fallback) const {
  return is_integer() ? integer() : fallback;
}

const Json& Json::operator[](std::string_view key) const {
  static const Json missing;
  if (!is_object()) return missing;
  const auto found = object().find(key);
  return found == object().end() ? missing : found->second;
}

bool Json::contains(std::string_view key) const {
  return is_object() && object().contains(key);
}

Json& Json::set(std::string_view key, Json value) {
  member(key) = std::move(value);
  return *this;
}

Json& Json::member(std::string_view key) {
  if (is_null()) value_ = Object();
  return as<Object>(value_, "an object")[std::string(key)];
}

void Json::erase(std::string_view key) {
  if (!is_null()) as<Object>(value_, "an object").erase(std::string(key));
}

void Json::push_back(Json value) {
  if (is_null()) value_ = Array();
  as<Array>(value_, "an array").push_back(std::move(value));
}

bool Json::operator==(const Json& other) const {
  return value_ == other.value_;
}

}  // namespace pkgbuild
