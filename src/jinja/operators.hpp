#pragma once

#include "pkgbuild/jinja/value.hpp"

/// Python's operators.
namespace pkgbuild::jinja {

/// One of + - * / // % ** and Jinja's ~.
Value binary(std::string_view operation, const Value& left, const Value& right);
/// One of == != < <= > >=, "in" and "not in".
bool compare(std::string_view operation, const Value& left, const Value& right);

/// `container[key]`; undefined if there is no such item.
Value item_of(const Value& container, const Value& key);
/// `sequence[start:stop:step]`, with None for a part left out.
Value slice(const Value& sequence, const Value& start, const Value& stop, const Value& step);
std::size_t length_of(const Value& value);
/// Toward zero. Throws if the result does not fit.
std::int64_t truncated(double number);

}  // namespace pkgbuild::jinja
