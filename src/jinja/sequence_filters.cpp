#include <algorithm>

#include "builtins.hpp"
#include "limits.hpp"
#include "operators.hpp"
#include "strings.hpp"

namespace pkgbuild::jinja {
namespace {

using Call = const Arguments&;

/// Follows a path such as "a.0.b"; None is the item itself.
Value pick(Value item, const Value& attribute) {
  if (attribute.is_none()) return item;
  for (const std::string& part : split(attribute.str(), '.')) {
    const auto index = parse_integer(part);
    item = item_of(item, index ? Value(*index) : Value(part));
  }
  return item;
}

List picked(const Value& sequence, const Value& attribute) {
  List items = sequence.items();
  for (Value& item : items) item = pick(item, attribute);
  return items;
}

/// What a filter compares items by. Its arguments `case_sensitive` and `attribute` start at `position`.
struct SortKey {
  SortKey(Call call, std::size_t position)
      : exact_case(call.get(position, "case_sensitive", false).truthy()),
        attribute(call.get(position + 1, "attribute")) {}

  [[nodiscard]] Value of(const Value& item) const {
    const Value key = pick(item, attribute);
    return key.is_string() && !exact_case ? Value(lower(key.string())) : key;
  }
  bool operator()(const Value& left, const Value& right) const { return compare("<", of(left), of(right)); }

  bool exact_case;
  Value attribute;
};

Value sorted(List items, const SortKey& key, bool reverse) {
  std::ranges::stable_sort(items, [&](const Value& a, const Value& b) { return reverse ? key(b, a) : key(a, b); });
  return items;
}

Value dictsort(Call call) {
  SortKey key(call, 1);
  key.attribute = call.get(2, "by", "key").string() == "key" ? 0 : 1;
  return sorted(attribute_of(call.positional[0], "items").call({}).list(), key, call.get(3, "reverse", false).truthy());
}

Value extreme(Call call, bool highest) {
  const List items = call.positional[0].items();
  if (items.empty()) return Value::undefined("the list is empty");
  return highest ? std::ranges::max(items, SortKey(call, 1)) : std::ranges::min(items, SortKey(call, 1));
}

Value unique(Call call) {
  const SortKey key(call, 1);
  std::set<std::string> seen;
  List items = call.positional[0].items();
  std::erase_if(items, [&](const Value& item) { return !seen.insert(key.of(item).repr()).second; });
  return items;
}

/// The subject, with the filter's arguments from `position` on.
Arguments forwarded(Value subject, Call call, std::size_t position) {
  Arguments arguments{.positional = {std::move(subject)}, .named = call.named};
  spend((call.positional.size() + call.named.size()) * item_cost);
  for (; position < call.positional.size(); ++position) arguments.positional.push_back(call.positional[position]);
  return arguments;
}

Value chosen(Call call, bool by_attribute, bool wanted) {
  const std::size_t test = by_attribute ? 2 : 1;
  List items = call.positional[0].items();
  std::erase_if(items, [&](const Value& item) {
    const Value subject = by_attribute ? pick(item, call.required(1, "attribute")) : item;
    if (test >= call.positional.size()) return subject.truthy() != wanted;
    return apply_test(call.positional[test].string(), forwarded(subject, call, test + 1)) != wanted;
  });
  return items;
}

Value mapped(Call call, const Context& context) {
  List items = call.positional[0].items();
  for (Value& item : items) {
    if (call.positional.size() > 1) {
      item = apply_filter(call.positional[1].string(), forwarded(item, call, 2), context);
    } else {
      item = pick(item, call.required(1, "attribute"));
      if (item.is_undefined()) item = call.get(2, "default", item);
    }
  }
  return items;
}

Value batched(Call call) {
  const std::int64_t size = std::max<std::int64_t>(call.required(1, "linecount").integer(), 1);
  const Value fill = call.get(2, "fill_with");
  List batches;
  for (const Value& item : call.positional[0].items()) {
    if (batches.empty() || std::ssize(batches.back().list()) == size) batches.emplace_back(List{});
    batches.back().list().push_back(item);
  }
  if (!batches.empty() && !fill.is_none()) {
    check_list_size(static_cast<double>(size));
    batches.back().list().resize(static_cast<std::size_t>(size), fill);
  }
  return batches;
}

Value sum(Call call) {
  Value total = call.get(2, "start", 0);
  for (const Value& item : picked(call.positional[0], call.get(1, "attribute"))) total = binary("+", total, item);
  return total;
}

Value reversed(Call call) {
  const Value& value = call.positional[0];
  return slice(value.is_string() ? value : Value(value.items()), {}, {}, -1);
}

}  // namespace

const Filters& sequence_filters() {
  static const Filters filters = {
      {"attr", [](Call call) { return attribute_of(call.positional[0], call.required(1, "name").string()); }},
      {"batch", batched},
      {"count", [](Call call) -> Value { return length_of(call.positional[0]); }},
      {"dictsort", dictsort},
      {"first", [](Call call) { return item_of(call.positional[0].items(), 0); }},
      {"items", [](Call call) { return attribute_of(call.positional[0], "items").call({}); }},
      {"join",
       [](Call call) -> Value {
         return joined(picked(call.positional[0], call.get(2, "attribute")), call.get(1, "d", "").str());
       }},
      {"last", [](Call call) { return item_of(call.positional[0].items(), -1); }},
      {"length", [](Call call) -> Value { return length_of(call.positional[0]); }},
      {"list", [](Call call) -> Value { return call.positional[0].items(); }},
      {"max", [](Call call) { return extreme(call, true); }},
      {"min", [](Call call) { return extreme(call, false); }},
      {"reject", [](Call call) { return chosen(call, false, false); }},
      {"rejectattr", [](Call call) { return chosen(call, true, false); }},
      {"reverse", reversed},
      {"select", [](Call call) { return chosen(call, false, true); }},
      {"selectattr", [](Call call) { return chosen(call, true, true); }},
      {"sort",
       [](Call call) {
         return sorted(call.positional[0].items(), SortKey(call, 2), call.get(1, "reverse", false).truthy());
       }},
      {"sum", sum},
      {"unique", unique},
  };
  return filters;
}

Value apply_filter(const std::string& name, const Arguments& arguments, const Context& context) {
  if (const auto own = context.filters.find(name); own != context.filters.end()) return own->second(arguments);
  if (name == "map") return mapped(arguments, context);
  Strings known = {"map"};
  for (const Filters* filters : {&scalar_filters(), &sequence_filters()}) {
    if (const auto found = filters->find(name); found != filters->end()) return found->second(arguments);
  }
  for (const auto& entry : scalar_filters()) known.push_back(entry.first);
  for (const auto& entry : sequence_filters()) known.push_back(entry.first);
  for (const auto& entry : context.filters) known.push_back(entry.first);
  const auto meant = nearest(name, known);
  throw InputError(fmt::format("unknown filter `{}`", name), meant ? fmt::format("did you mean `{}`?", *meant) : "");
}

}  // namespace pkgbuild::jinja
