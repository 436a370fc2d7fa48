#pragma once

#include "pkgbuild/jinja/template.hpp"

namespace pkgbuild::jinja {

/// The subject is the first positional argument. Both throw InputError for an unknown name.
Value apply_filter(const std::string& name, const Arguments& arguments, const Context& context);
bool apply_test(const std::string& name, const Arguments& arguments);

using Filters = std::map<std::string, Value (*)(const Arguments&), std::less<>>;
const Filters& scalar_filters();
const Filters& sequence_filters();

/// `subject.name`: a bound method of a string, list or dict, a dict's item, or undefined.
Value attribute_of(const Value& subject, const std::string& name);
std::optional<Value> string_method(const std::string& text, std::string_view name);

/// range, dict and namespace.
std::optional<Value> global_function(std::string_view name);

}  // namespace pkgbuild::jinja
