#pragma once

#include <functional>
#include <memory>

#include "pkgbuild/base/json.hpp"

namespace pkgbuild::jinja {

/// Of brackets, operators, blocks, lists, macro calls and includes.
inline constexpr int max_nesting = 100;
/// Loop turns, calls and operations in one evaluation.
inline constexpr std::size_t max_steps = 1'000'000;
/// Bytes of one string or of the output.
inline constexpr std::size_t max_string_size = std::size_t{16} << 20U;
inline constexpr std::size_t max_list_size = 100'000;

class Value;
struct Arguments;

using List = std::vector<Value>;
/// In the order of insertion, as in Python.
using Dict = std::vector<std::pair<Value, Value>>;
/// An InputError that it throws without a location gets that of the call.
using Function = std::function<Value(const Arguments&)>;

/// A Python value. Copies of a list or dict share their items. Asking for the wrong type throws InputError, which for
/// an undefined value names the variable.
class Value {
 public:
  enum class Kind { undefined, none, boolean, integer, real, string, list, tuple, dict, function };

  /// None.
  Value() = default;
  Value(bool value);
  Value(std::int64_t value);
  template <std::integral T>
  Value(T value) : Value(static_cast<std::int64_t>(value)) {}
  Value(double value);
  Value(const char* value);
  Value(std::string_view value);
  Value(std::string value);
  Value(List items);
  Value(Dict entries);
  Value(const Strings& items);
  Value(const StringMap& entries);

  static Value tuple(List items);
  static Value function(Function body);
  /// A number that prints as `text`, so that 3.10 stays 3.10.
  static Value real(double value, std::string text);
  /// Any use of it is an error that says `problem`, such as "`x` is undefined". Without a problem it is the result of
  /// `a if b` with a false `b`: false, empty and printed as nothing.
  static Value undefined(std::string problem = {});
  /// The None that a look-up of `key` gave, so that a message can name what was not set.
  static Value missing(std::string key);
  static Value from_json(const Json& json);

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] bool is_undefined() const { return kind_ == Kind::undefined; }
  [[nodiscard]] bool is_none() const { return kind_ == Kind::none; }
  [[nodiscard]] bool is_boolean() const { return kind_ == Kind::boolean; }
  /// As in Python, a boolean is also an integer.
  [[nodiscard]] bool is_integer() const { return kind_ == Kind::integer || kind_ == Kind::boolean; }
  [[nodiscard]] bool is_number() const { return is_integer() || kind_ == Kind::real; }
  [[nodiscard]] bool is_string() const { return kind_ == Kind::string; }
  /// A list or a tuple.
  [[nodiscard]] bool is_list() const { return kind_ == Kind::list || kind_ == Kind::tuple; }
  [[nodiscard]] bool is_dict() const { return kind_ == Kind::dict; }
  [[nodiscard]] bool is_function() const { return kind_ == Kind::function; }

  [[nodiscard]] std::int64_t integer() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] const std::string& string() const;
  [[nodiscard]] List& list() const;
  [[nodiscard]] Dict& dict() const;
  [[nodiscard]] Value call(const Arguments& arguments) const;

  /// Python's bool(), str(), repr() and list().
  [[nodiscard]] bool truthy() const;
  [[nodiscard]] std::string str() const;
  [[nodiscard]] std::string repr() const;
  [[nodiscard]] List items() const;
  /// "a string", "a list" and so on, for messages.
  [[nodiscard]] std::string_view type_name() const;
  /// The key given to `missing`, or empty.
  [[nodiscard]] std::string missing_key() const;
  /// Throws if this is undefined with a problem.
  void require_defined() const;

  /// A dict's value for `key`, or null.
  [[nodiscard]] const Value* find(const Value& key) const;
  void set(Value key, Value value) const;

  bool operator==(const Value& other) const;

 private:
  [[noreturn]] void throw_wrong_type(std::string_view wanted) const;
  void write_repr(std::string& out, int depth) const;
  [[nodiscard]] bool equals(const Value& other, int depth) const;
  void hold(const Value& item);

  Kind kind_ = Kind::none;
  /// How deeply lists and dicts were nested in this one when it was made.
  int height_ = 0;
  std::int64_t integer_ = 0;
  double real_ = 0;
  /// A string, the source text of a real, a missing key, or an undefined value's problem.
  std::shared_ptr<const std::string> text_;
  std::shared_ptr<List> list_;
  std::shared_ptr<Dict> dict_;
  std::shared_ptr<const Function> function_;
};

struct Arguments {
  List positional;
  std::vector<std::pair<std::string, Value>> named;

  /// The argument at `position` or with `name`; null if the call gave neither.
  [[nodiscard]] const Value* find(std::size_t position, std::string_view name) const;
  [[nodiscard]] Value get(std::size_t position, std::string_view name, const Value& fallback = {}) const;
  /// Throws if the call gave neither.
  [[nodiscard]] const Value& required(std::size_t position, std::string_view name) const;
  /// Throws for more arguments than `names`, or for one of another name.
  void allow_only(const Strings& names) const;
};

}  // namespace pkgbuild::jinja
