#include "operators.hpp"

#include <algorithm>
#include <cmath>

#include "limits.hpp"
#include "strings.hpp"

namespace pkgbuild::jinja {
namespace {

[[noreturn]] void throw_overflow() {
  throw InputError("the number does not fit in 64 bits");
}

[[noreturn]] void throw_mismatch(std::string_view operation, const Value& left, const Value& right) {
  for (const Value* operand : {&left, &right}) {
    operand->require_defined();
    if (!operand->missing_key().empty()) throw InputError(fmt::format("`{}` is not set", operand->missing_key()));
  }
  throw InputError(fmt::format("`{}` cannot take {} and {}", operation, left.type_name(), right.type_name()),
                   "the filters `int` and `string` convert a value");
}

std::int64_t power(std::int64_t base, std::int64_t exponent) {
  if (base >= -1 && base <= 1 && exponent > 2) exponent = 2 - (exponent % 2);
  std::int64_t result = 1;
  for (; exponent > 0; --exponent) {
    if (__builtin_mul_overflow(result, base, &result)) throw_overflow();
  }
  return result;
}

std::int64_t integer_arithmetic(std::string_view operation, std::int64_t a, std::int64_t b) {
  if (operation == "**") return power(a, b);
  if (operation == "//" || operation == "%") {
    if (b == -1) return operation == "%" ? 0 : integer_arithmetic("-", 0, a);
    const bool rounded_up = a % b != 0 && (a < 0) != (b < 0);
    return operation == "%" ? (a % b) + (rounded_up ? b : 0) : (a / b) - (rounded_up ? 1 : 0);
  }
  std::int64_t result = 0;
  if ((operation == "+" && __builtin_add_overflow(a, b, &result)) ||
      (operation == "-" && __builtin_sub_overflow(a, b, &result)) ||
      (operation == "*" && __builtin_mul_overflow(a, b, &result))) {
    throw_overflow();
  }
  return result;
}

Value arithmetic(std::string_view operation, const Value& left, const Value& right) {
  const double a = left.number();
  const double b = right.number();
  if (b == 0 && (operation.front() == '/' || operation == "%")) throw InputError("division by zero");
  if (left.is_integer() && right.is_integer() && operation != "/" && (operation != "**" || b >= 0)) {
    return integer_arithmetic(operation, left.integer(), right.integer());
  }
  if (operation == "+") return a + b;
  if (operation == "-") return a - b;
  if (operation == "*") return a * b;
  if (operation == "/") return a / b;
  if (operation == "//") return std::floor(a / b);
  if (operation == "%") return a - (b * std::floor(a / b));
  return std::pow(a, b);
}

/// A list or a tuple, as `model` is.
Value like(const Value& model, List items) {
  return model.kind() == Value::Kind::tuple ? Value::tuple(std::move(items)) : Value(std::move(items));
}

Value repeated(const Value& sequence, std::int64_t count) {
  if (!sequence.truthy()) return sequence;
  if (sequence.is_string()) {
    check_string_size(static_cast<double>(sequence.string().size()) * static_cast<double>(count));
    std::string text;
    for (; count > 0; --count) text += sequence.string();
    return text;
  }
  check_list_size(static_cast<double>(sequence.list().size()) * static_cast<double>(count));
  List items;
  for (; count > 0; --count) items.insert(items.end(), sequence.list().begin(), sequence.list().end());
  return like(sequence, std::move(items));
}

std::partial_ordering order(std::string_view operation, const Value& left, const Value& right, int depth = 0) {
  check_nesting(depth);
  spend(comparison_cost);
  if (left.is_integer() && right.is_integer()) return left.integer() <=> right.integer();
  if (left.is_number() && right.is_number()) return left.number() <=> right.number();
  if (left.is_string() && right.is_string()) return left.string() <=> right.string();
  if (!left.is_list() || left.kind() != right.kind()) throw_mismatch(operation, left, right);
  const auto [a, b] = std::ranges::mismatch(left.list(), right.list());
  if (a == left.list().end() || b == right.list().end()) return left.list().size() <=> right.list().size();
  return order(operation, *a, *b, depth + 1);
}

bool holds(const Value& container, const Value& item) {
  if (container.is_string()) {
    spend_on_search(container.string(), item.string());
    return container.string().contains(item.string());
  }
  if (container.is_dict()) return container.find(item) != nullptr;
  return container.is_list() ? std::ranges::contains(container.list(), item)
                             : std::ranges::contains(container.items(), item);
}

}  // namespace

Value binary(std::string_view operation, const Value& left, const Value& right) {
  if (operation == "~") return left.str() + right.str();
  if (left.is_number() && right.is_number()) return arithmetic(operation, left, right);
  if (operation == "%" && left.is_string()) return percent_format(left.string(), right);
  if (operation == "+" && left.is_string() && right.is_string()) return left.string() + right.string();
  if (operation == "+" && left.is_list() && left.kind() == right.kind()) {
    List items = left.list();
    items.insert(items.end(), right.list().begin(), right.list().end());
    return like(left, std::move(items));
  }
  if (operation == "*" && (left.is_string() || left.is_list()) && right.is_integer()) {
    return repeated(left, right.integer());
  }
  if (operation == "*" && (right.is_string() || right.is_list()) && left.is_integer()) {
    return repeated(right, left.integer());
  }
  throw_mismatch(operation, left, right);
}

bool compare(std::string_view operation, const Value& left, const Value& right) {
  left.require_defined();
  right.require_defined();
  if (operation == "==") return left == right;
  if (operation == "!=") return left != right;
  if (operation == "in") return holds(right, left);
  if (operation == "not in") return !holds(right, left);
  const std::partial_ordering result = order(operation, left, right);
  if (result == 0) return operation.ends_with('=');
  return operation.starts_with('<') ? result < 0 : result > 0;
}

Value item_of(const Value& container, const Value& key) {
  container.require_defined();
  key.require_defined();
  if (!container.missing_key().empty()) throw InputError(fmt::format("`{}` is not set", container.missing_key()));
  if (container.is_dict()) {
    const Value* found = container.find(key);
    return found != nullptr ? *found : Value::undefined(fmt::format("`{}` is not set", key.str()));
  }
  if (key.is_integer() && (container.is_list() || container.is_string())) {
    const auto size = static_cast<std::int64_t>(length_of(container));
    const std::int64_t index = key.integer() < 0 ? key.integer() + size : key.integer();
    if (index >= 0 && index < size) {
      const auto at = static_cast<std::size_t>(index);
      return container.is_list() ? container.list()[at] : Value(characters(container.string())[at]);
    }
  }
  return Value::undefined(fmt::format("{} has no item or attribute {}", container.type_name(), key.repr()));
}

Value slice(const Value& sequence, const Value& start, const Value& stop, const Value& step) {
  const auto size = static_cast<std::int64_t>(length_of(sequence));
  const std::int64_t stride = step.is_none() ? 1 : std::clamp(step.integer(), -size - 1, size + 1);
  if (stride == 0) throw InputError("a slice's step cannot be 0");
  const std::int64_t lowest = stride > 0 ? 0 : -1;
  const std::int64_t highest = size + lowest;
  const auto bound = [&](const Value& value, std::int64_t fallback) {
    if (value.is_none()) return fallback;
    return std::clamp(value.integer() < 0 ? value.integer() + size : value.integer(), lowest, highest);
  };
  const std::int64_t end = bound(stop, stride > 0 ? highest : lowest);
  const auto letters = characters(sequence.is_string() ? std::string_view(sequence.string()) : "");
  std::string text;
  List items;
  for (auto at = bound(start, stride > 0 ? lowest : highest); stride > 0 ? at < end : at > end; at += stride) {
    if (sequence.is_string()) {
      text += letters.at(static_cast<std::size_t>(at));
    } else {
      items.push_back(sequence.list().at(static_cast<std::size_t>(at)));
    }
  }
  return sequence.is_string() ? Value(std::move(text)) : like(sequence, std::move(items));
}

std::size_t length_of(const Value& value) {
  if (value.is_string()) return character_count(value.string());
  return value.is_list() ? value.list().size() : value.items().size();
}

std::int64_t truncated(double number) {
  if (!(std::abs(number) < 0x1p63)) throw_overflow();
  return static_cast<std::int64_t>(number);
}

}  // namespace pkgbuild::jinja
