// The methods of lists and dicts, and the functions that make them.
#include <algorithm>

#include "builtins.hpp"
#include "limits.hpp"
#include "operators.hpp"

namespace pkgbuild::jinja {
namespace {

using Self = const Value&;
using Call = const Arguments&;
using Methods = std::map<std::string_view, Value (*)(Self, Call)>;

Value insert(Self list, std::int64_t index, const List& items) {
  const auto size = static_cast<std::int64_t>(list.list().size());
  check_list_size(static_cast<double>(list.list().size() + items.size()));
  const std::int64_t at = std::clamp<std::int64_t>(index < 0 ? index + size : index, 0, size);
  spend(static_cast<std::size_t>(size - at) * comparison_cost);
  list.list().insert(list.list().begin() + at, items.begin(), items.end());
  return {};
}

void erase(Self list, List::iterator item) {
  spend(static_cast<std::size_t>(list.list().end() - item) * comparison_cost);
  list.list().erase(item);
}

List::iterator locate(Self list, Call call) {
  const auto found = std::ranges::find(list.list(), call.required(0, "value"));
  if (found == list.list().end()) throw InputError(call.required(0, "value").repr() + " is not in the list");
  return found;
}

Value pop(Self list, Call call) {
  const std::int64_t index = call.get(0, "index", -1).integer();
  Value item = item_of(list, index);
  item.require_defined();
  erase(list, (index < 0 ? list.list().end() : list.list().begin()) + index);
  return item;
}

const Methods list_methods = {
    {"append", [](Self list, Call call) { return insert(list, max_list_size, {call.required(0, "object")}); }},
    {"copy", [](Self list, Call) -> Value { return list.list(); }},
    {"count", [](Self list, Call call) -> Value { return std::ranges::count(list.list(), call.required(0, "value")); }},
    {"extend", [](Self list, Call call) { return insert(list, max_list_size, call.required(0, "iterable").items()); }},
    {"index", [](Self list, Call call) -> Value { return locate(list, call) - list.list().begin(); }},
    {"insert",
     [](Self list, Call call) {
       return insert(list, call.required(0, "index").integer(), {call.required(1, "object")});
     }},
    {"pop", pop},
    {"remove",
     [](Self list, Call call) -> Value {
       erase(list, locate(list, call));
       return {};
     }},
};

Value update(Self dict, Call call) {
  const Value source = call.get(0, "", List{});
  for (const Value& item : source.items()) {
    dict.set(source.is_dict() ? item : item_of(item, 0), source.is_dict() ? *source.find(item) : item_of(item, 1));
  }
  for (const auto& [key, value] : call.named) dict.set(key, value);
  return {};
}

Value get(Self dict, Call call) {
  const Value& key = call.required(0, "key");
  const Value* found = dict.find(key);
  return found != nullptr ? *found : call.get(1, "default", Value::missing(key.str()));
}

Value each_entry(Self dict, Value (*convert)(Self key, Self value)) {
  List result;
  for (const auto& [key, value] : dict.dict()) result.push_back(convert(key, value));
  return result;
}

const Methods dict_methods = {
    {"copy", [](Self dict, Call) -> Value { return dict.dict(); }},
    {"get", get},
    {"items", [](Self dict, Call) { return each_entry(dict, [](Self k, Self v) { return Value::tuple({k, v}); }); }},
    {"keys", [](Self dict, Call) -> Value { return dict.items(); }},
    {"pop",
     [](Self dict, Call call) {
       Value value = get(dict, call);
       std::erase_if(dict.dict(), [&](const auto& entry) { return entry.first == call.required(0, "key"); });
       return value;
     }},
    {"setdefault",
     [](Self dict, Call call) {
       Value value = get(dict, call);
       dict.set(call.required(0, "key"), value);
       return value;
     }},
    {"update", update},
    {"values", [](Self dict, Call) { return each_entry(dict, [](Self, Self value) { return value; }); }},
};

Value range(Call call) {
  const bool has_start = call.positional.size() > 1;
  const std::int64_t start = has_start ? call.positional[0].integer() : 0;
  const std::int64_t stop = call.required(has_start ? 1 : 0, "stop").integer();
  const std::int64_t step = call.get(2, "step", 1).integer();
  if (step == 0) throw InputError("a range's step cannot be 0");
  check_list_size((static_cast<double>(stop) - static_cast<double>(start)) / static_cast<double>(step));
  List numbers;
  for (std::int64_t number = start; step > 0 ? number < stop : number > stop;) {
    numbers.emplace_back(number);
    if (__builtin_add_overflow(number, step, &number)) break;
  }
  return numbers;
}

Value make_dict(Call call) {
  Value dict = Dict{};
  update(dict, call);
  return dict;
}

}  // namespace

Value attribute_of(const Value& subject, const std::string& name) {
  if (subject.is_string()) {
    if (const auto method = string_method(subject.string(), name)) return *method;
  }
  // A dict of functions stands for a module or an object, whose `get` is its own.
  const Value* own = subject.is_dict() ? subject.find(name) : nullptr;
  if (own != nullptr && own->is_function()) return *own;
  const Methods& methods = subject.is_dict() ? dict_methods : list_methods;
  const auto found = methods.find(name);
  if (found == methods.end() || (!subject.is_dict() && !subject.is_list())) return item_of(subject, name);
  return Value::function([subject, method = found->second](Call call) { return method(subject, call); });
}

std::optional<Value> global_function(std::string_view name) {
  if (name == "range") return Value::function(range);
  if (name == "dict" || name == "namespace") return Value::function(make_dict);
  return std::nullopt;
}

}  // namespace pkgbuild::jinja
