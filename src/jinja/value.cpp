#include "pkgbuild/jinja/value.hpp"

#include <algorithm>

#include "limits.hpp"
#include "strings.hpp"

namespace pkgbuild::jinja {
namespace {

std::shared_ptr<const std::string> shared(std::string text) {
  spend(item_cost + text.size());
  return std::make_shared<const std::string>(std::move(text));
}

/// `append` and bound methods can chain values deeper than any stack, so what one holds is freed after it, in a loop.
void free_in_turn(void* part, void (*destroy)(void*)) {
  using Queue = std::vector<std::pair<void*, void (*)(void*)>>;
  thread_local Queue* waiting = nullptr;
  if (waiting != nullptr) {
    waiting->emplace_back(part, destroy);
    return;
  }
  Queue queue;
  waiting = &queue;
  destroy(part);
  while (!queue.empty()) {
    const auto [next, destroy_next] = queue.back();
    queue.pop_back();
    destroy_next(next);
  }
  waiting = nullptr;
}

template <class Part>
std::shared_ptr<Part> holder_of(Part part) {
  return {new Part(std::move(part)),
          [](Part* held) { free_in_turn(held, [](void* last) { delete static_cast<Part*>(last); }); }};
}

std::string real_text(double value) {
  const std::string text = fmt::format("{}", value);
  return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

std::string string_repr(std::string_view text) {
  const char quote = text.contains('\'') && !text.contains('"') ? '"' : '\'';
  std::string result(1, quote);
  for (const char c : text) {
    const auto special = std::string_view("\n\r\t\\").find(c);
    if (special != std::string_view::npos) {
      result += {'\\', "nrt\\"[special]};
    } else if (c == quote) {
      result += {'\\', c};
    } else if (static_cast<unsigned char>(c) < ' ') {
      result += fmt::format("\\x{:02x}", static_cast<int>(c));
    } else {
      result += c;
    }
  }
  return result + quote;
}

}  // namespace

Value::Value(bool value) : kind_(Kind::boolean), integer_(value ? 1 : 0) {}
Value::Value(std::int64_t value) : kind_(Kind::integer), integer_(value) {}
Value::Value(double value) : kind_(Kind::real), real_(value) {}
Value::Value(const char* value) : Value(std::string(value)) {}
Value::Value(std::string_view value) : Value(std::string(value)) {}
Value::Value(const Strings& items) : Value(List(items.begin(), items.end())) {}
Value::Value(const StringMap& entries) : Value(Dict(entries.begin(), entries.end())) {}

Value::Value(std::string value) : kind_(Kind::string), text_(shared(std::move(value))) {
  check_string_size(*text_);
}

Value::Value(List items) : kind_(Kind::list), list_(holder_of(std::move(items))) {
  check_list_size(static_cast<double>(list_->size()));
  for (const Value& item : *list_) hold(item);
}

Value::Value(Dict entries) : kind_(Kind::dict), dict_(holder_of(std::move(entries))) {
  for (const auto& entry : *dict_) hold(entry.second);
}

void Value::hold(const Value& item) {
  spend(item_cost);
  height_ = std::max(height_, item.height_ + 1);
  check_nesting(height_);
}

Value Value::tuple(List items) {
  Value result(std::move(items));
  result.kind_ = Kind::tuple;
  return result;
}

Value Value::function(Function body) {
  Value result;
  result.kind_ = Kind::function;
  result.function_ = holder_of(std::move(body));
  return result;
}

Value Value::real(double value, std::string text) {
  Value result(value);
  result.text_ = shared(std::move(text));
  return result;
}

Value Value::undefined(std::string problem) {
  Value result;
  result.kind_ = Kind::undefined;
  if (!problem.empty()) result.text_ = shared(std::move(problem));
  return result;
}

Value Value::missing(std::string key) {
  Value result;
  result.text_ = shared(std::move(key));
  return result;
}

Value Value::from_json(const Json& json) {
  if (json.is_bool()) return json.boolean();
  if (json.is_integer()) return json.integer();
  if (json.is_number()) return json.number();
  if (json.is_string()) return json.string();
  if (json.is_array()) {
    List items;
    for (const Json& item : json.array()) items.push_back(from_json(item));
    return items;
  }
  if (json.is_null()) return {};
  Dict entries;
  for (const auto& [key, value] : json.object()) entries.emplace_back(key, from_json(value));
  return entries;
}

std::string Value::missing_key() const {
  return is_none() && text_ ? *text_ : "";
}

void Value::require_defined() const {
  if (is_undefined() && text_) throw InputError(*text_);
}

std::string_view Value::type_name() const {
  constexpr std::array names = {"an undefined value", "None",   "a boolean", "an integer", "a number",
                                "a string",           "a list", "a tuple",   "a dict",     "a function"};
  return names.at(static_cast<std::size_t>(kind_));
}

void Value::throw_wrong_type(std::string_view wanted) const {
  require_defined();
  if (!missing_key().empty()) throw InputError(fmt::format("expected {}, but `{}` is not set", wanted, *text_));
  throw InputError(fmt::format("expected {}, found {}", wanted, type_name()));
}

std::int64_t Value::integer() const {
  if (!is_integer()) throw_wrong_type("an integer");
  return integer_;
}

double Value::number() const {
  if (!is_number()) throw_wrong_type("a number");
  return is_integer() ? static_cast<double>(integer_) : real_;
}

const std::string& Value::string() const {
  if (!is_string()) throw_wrong_type("a string");
  spend(text_->size());
  return *text_;
}

List& Value::list() const {
  if (!is_list()) throw_wrong_type("a list");
  return *list_;
}

Dict& Value::dict() const {
  if (!is_dict()) throw_wrong_type("a dict");
  return *dict_;
}

Value Value::call(const Arguments& arguments) const {
  if (!is_function()) throw_wrong_type("a function");
  return (*function_)(arguments);
}

bool Value::truthy() const {
  require_defined();
  if (is_number()) return number() != 0;
  if (is_string()) return !text_->empty();
  if (is_list()) return !list_->empty();
  if (is_dict()) return !dict_->empty();
  return is_function();
}

std::string Value::str() const {
  return is_string() ? string() : repr();
}

std::string Value::repr() const {
  std::string text;
  write_repr(text, 0);
  spend(text.size());
  return text;
}

void Value::write_repr(std::string& out, int depth) const {
  check_nesting(depth);
  check_string_size(out);
  spend(comparison_cost);
  require_defined();
  std::string_view separator;
  if (is_list()) {
    out += kind_ == Kind::list ? "[" : "(";
    for (const Value& item : *list_) item.write_repr(out += std::exchange(separator, ", "), depth + 1);
    if (kind_ == Kind::tuple && list_->size() == 1) out += ",";
    out += kind_ == Kind::list ? "]" : ")";
  } else if (is_dict()) {
    out += "{";
    for (const auto& [key, value] : *dict_) {
      key.write_repr(out += std::exchange(separator, ", "), depth + 1);
      value.write_repr(out += ": ", depth + 1);
    }
    out += "}";
  } else if (is_boolean()) {
    out += integer_ != 0 ? "True" : "False";
  } else if (is_integer()) {
    out += std::to_string(integer_);
  } else if (is_number()) {
    out += text_ ? *text_ : real_text(real_);
  } else if (is_string()) {
    out += string_repr(*text_);
  } else if (!is_undefined()) {
    out += is_none() ? "None" : "<function>";
  }
}

List Value::items() const {
  require_defined();
  List items = is_list() ? *list_ : List();
  if (is_dict()) {
    for (const auto& entry : *dict_) items.push_back(entry.first);
  } else if (is_string()) {
    check_list_size(static_cast<double>(character_count(*text_)));
    for (const std::string_view character : characters(*text_)) items.emplace_back(character);
  } else if (!is_list() && !is_undefined()) {
    throw_wrong_type("a list");
  }
  spend(items.size() * item_cost);
  return items;
}

const Value* Value::find(const Value& key) const {
  const auto found = std::ranges::find(dict(), key, &Dict::value_type::first);
  return found == dict_->end() ? nullptr : &found->second;
}

void Value::set(Value key, Value value) const {
  const auto found = std::ranges::find(dict(), key, &Dict::value_type::first);
  if (found != dict_->end()) {
    found->second = std::move(value);
    return;
  }
  check_list_size(static_cast<double>(dict_->size()));
  dict_->emplace_back(std::move(key), std::move(value));
}

bool Value::operator==(const Value& other) const {
  return equals(other, 0);
}

bool Value::equals(const Value& other, int depth) const {
  check_nesting(depth);
  spend(comparison_cost);
  if (is_integer() && other.is_integer()) return integer_ == other.integer_;
  if (is_number() && other.is_number()) return number() == other.number();
  if (kind_ != other.kind_) return false;
  if (is_string()) return text_->size() == other.text_->size() && string() == *other.text_;
  if (list_ != other.list_) {
    return std::ranges::equal(*list_, *other.list_,
                              [&](const Value& a, const Value& b) { return a.equals(b, depth + 1); });
  }
  if (dict_ != other.dict_) {
    return dict_->size() == other.dict_->size() && std::ranges::all_of(*dict_, [&](const auto& entry) {
             const Value* found = other.find(entry.first);
             return found != nullptr && found->equals(entry.second, depth + 1);
           });
  }
  return function_ == other.function_;
}

const Value* Arguments::find(std::size_t position, std::string_view name) const {
  if (position < positional.size()) return &positional[position];
  for (const auto& [key, value] : named) {
    if (key == name) return &value;
  }
  return nullptr;
}

Value Arguments::get(std::size_t position, std::string_view name, const Value& fallback) const {
  const Value* found = find(position, name);
  return found != nullptr ? *found : fallback;
}

const Value& Arguments::required(std::size_t position, std::string_view name) const {
  const Value* found = find(position, name);
  if (found == nullptr) throw InputError(fmt::format("the argument `{}` is missing", name));
  return *found;
}

void Arguments::allow_only(const Strings& names) const {
  const std::string hint = "the arguments are " + join(names, ", ");
  if (positional.size() > names.size()) throw InputError("too many arguments", hint);
  for (const auto& entry : named) {
    if (!contains(names, entry.first)) throw InputError(fmt::format("unknown argument `{}`", entry.first), hint);
  }
}

}  // namespace pkgbuild::jinja
