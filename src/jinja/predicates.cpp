// What Jinja calls tests: the word after `is`.
#include "builtins.hpp"
#include "operators.hpp"

namespace pkgbuild::jinja {
namespace {

using Subject = const Value&;

bool is_collection(Subject value) {
  return value.is_string() || value.is_list() || value.is_dict();
}

const std::map<std::string_view, bool (*)(Subject)> properties = {
    {"boolean", [](Subject value) { return value.is_boolean(); }},
    {"callable", [](Subject value) { return value.is_function(); }},
    {"defined", [](Subject value) { return !value.is_undefined(); }},
    {"even", [](Subject value) { return value.integer() % 2 == 0; }},
    {"false", [](Subject value) { return value.is_boolean() && !value.truthy(); }},
    {"float", [](Subject value) { return value.kind() == Value::Kind::real; }},
    {"int", [](Subject value) { return value.kind() == Value::Kind::integer; }},
    {"integer", [](Subject value) { return value.kind() == Value::Kind::integer; }},
    {"iterable", is_collection},
    {"lower", [](Subject value) { return string_method(value.str(), "islower")->call({}).truthy(); }},
    {"mapping", [](Subject value) { return value.is_dict(); }},
    {"none", [](Subject value) { return value.is_none(); }},
    {"number", [](Subject value) { return value.is_number(); }},
    {"odd", [](Subject value) { return value.integer() % 2 != 0; }},
    {"sequence", is_collection},
    {"string", [](Subject value) { return value.is_string(); }},
    {"true", [](Subject value) { return value.is_boolean() && value.truthy(); }},
    {"undefined", [](Subject value) { return value.is_undefined(); }},
    {"upper", [](Subject value) { return string_method(value.str(), "isupper")->call({}).truthy(); }},
};

const StringMap comparisons = {
    {"==", "=="}, {"eq", "=="},         {"equalto", "=="}, {"!=", "!="}, {"ne", "!="}, {"<", "<"},
    {"lt", "<"},  {"lessthan", "<"},    {"<=", "<="},      {"le", "<="}, {">", ">"},   {"gt", ">"},
    {">=", ">="}, {"greaterthan", ">"}, {"ge", ">="},      {"in", "in"},
};

}  // namespace

bool apply_test(const std::string& name, const Arguments& arguments) {
  const Value& subject = arguments.positional.front();
  // In lower case, since selectors are Python and write `is None`.
  if (const auto found = properties.find(lower(name)); found != properties.end()) return found->second(subject);
  const auto other = [&] { return arguments.required(1, "other"); };
  if (comparisons.contains(name)) return compare(comparisons.at(name), subject, other());
  if (name == "divisibleby") return !binary("%", subject.number(), other()).truthy();
  if (name == "sameas") return subject.kind() == other().kind() && subject == other();
  if (name == "startingwith") return subject.string().starts_with(other().string());
  if (name == "endingwith") return subject.string().ends_with(other().string());
  throw InputError(fmt::format("unknown test `{}`", name));
}

}  // namespace pkgbuild::jinja
