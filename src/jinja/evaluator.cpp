#include "evaluator.hpp"

#include "builtins.hpp"
#include "operators.hpp"

namespace pkgbuild::jinja {
namespace {

using Kind = Expr::Kind;

std::string undefined_message(const std::string& name) {
  return fmt::format("`{}` is undefined", name);
}

}  // namespace

Location Scope::location(Position at) const {
  return {.file = file, .line = at.line, .column = at.line == 0 ? 0 : at.column};
}

void Evaluator::enter() {
  spend(step_cost);
  // Each macro call or include passes through a few statements and expressions.
  if (depth_ >= 5 * max_nesting) throw InputError("macros or includes are nested too deeply");
  ++depth_;
}

void Evaluator::rethrow(const InputError& error, const Location& where) const {
  if (!error.where().file.empty() || error.where().line != 0) throw InputError(error);
  std::string hint = error.hint();
  if (context_.known_names && error.what() == undefined_message(last_undefined_)) {
    if (const auto meant = nearest(last_undefined_, context_.known_names())) {
      hint = fmt::format("did you mean `{}`?", *meant);
    }
  }
  throw InputError(where, error.what(), hint);
}

Value Evaluator::evaluate(const Expr& expr, const Scope& scope) {
  Value result = Value::undefined();
  try {
    result = at(expr.at, scope, [&] { return compute(expr, scope); });
  } catch (const InputError&) {
    if (!context_.lenient || Budget::is_spent()) throw;
    constexpr std::size_t exception_cost = 20 * step_cost;
    at(expr.at, scope, [] { spend(exception_cost); });
  }
  return context_.lenient && result.is_undefined() ? Value::undefined() : result;
}

bool Evaluator::truthy(const Value& value) const {
  return !(context_.minijinja && value.is_undefined()) && value.truthy();
}

bool Evaluator::holds(const Expr& condition, const Scope& scope) {
  return at(condition.at, scope, [&] { return truthy(evaluate(condition, scope)); });
}

std::string Evaluator::printed(const Value& value) const {
  return context_.minijinja && (value.is_boolean() || value.is_none()) ? lower(value.str()) : value.str();
}

Value Evaluator::compute(const Expr& expr, const Scope& scope) {
  switch (expr.kind) {
    case Kind::literal:
      return expr.value;
    case Kind::name:
      return variable(expr.text, scope);
    case Kind::list:
      return arguments(expr, 0, scope).positional;
    case Kind::tuple:
      return Value::tuple(arguments(expr, 0, scope).positional);
    case Kind::dict: {
      const List parts = arguments(expr, 0, scope).positional;
      Value dict = Dict{};
      for (std::size_t i = 0; i < parts.size(); i += 2) dict.set(parts[i], parts[i + 1]);
      return dict.dict();
    }
    case Kind::filter:
      return apply_filter(expr.text, arguments(expr, 0, scope), context_);
    case Kind::test:
      return apply_test(expr.text, arguments(expr, 0, scope));
    case Kind::unary:
      if (expr.text == "not") return !holds(expr.operands[0], scope);
      return jinja::binary(expr.text, 0, evaluate(expr.operands[0], scope));
    case Kind::binary:
      return binary(expr, scope);
    case Kind::comparison:
      return comparison(expr, scope);
    case Kind::conditional:
      if (holds(expr.operands[1], scope)) return evaluate(expr.operands[0], scope);
      return expr.operands.size() > 2 ? evaluate(expr.operands[2], scope) : Value::undefined();
    default:
      return access(expr, scope);
  }
}

Value Evaluator::variable(const std::string& name, const Scope& scope) {
  for (const Scope* level = &scope; level != nullptr; level = level->parent.get()) {
    if (const auto found = level->variables.find(name); found != level->variables.end()) return found->second;
  }
  if (context_.lookup) {
    if (const auto value = context_.lookup(name)) return *value;
  }
  if (const auto function = global_function(name)) return *function;
  last_undefined_ = name;
  return Value::undefined(undefined_message(name));
}

Value Evaluator::binary(const Expr& expr, const Scope& scope) {
  Value left = evaluate(expr.operands[0], scope);
  if (expr.text == "and" || expr.text == "or") {
    if (truthy(left) == (expr.text == "and")) return evaluate(expr.operands[1], scope);
    return context_.minijinja && left.is_undefined() ? Value(false) : left;
  }
  const Value right = evaluate(expr.operands[1], scope);
  if (expr.text == "~") return printed(left) + printed(right);
  return jinja::binary(expr.text, left, right);
}

Value Evaluator::comparison(const Expr& expr, const Scope& scope) {
  Value left = evaluate(expr.operands[0], scope);
  for (const Expr& operand : expr.operands | std::views::drop(1)) {
    Value right = evaluate(operand, scope);
    const bool excused = (context_.lenient || context_.minijinja) && (left.is_undefined() || right.is_undefined());
    if (excused ? operand.label != "!=" && operand.label != "not in" : !compare(operand.label, left, right)) {
      return false;
    }
    left = std::move(right);
  }
  return true;
}

Value Evaluator::access(const Expr& expr, const Scope& scope) {
  const Value subject = evaluate(expr.operands[0], scope);
  const Arguments rest = arguments(expr, 1, scope);
  if (expr.kind == Kind::call) return subject.call(rest);
  if (expr.kind == Kind::attribute) return attribute_of(subject, expr.text);
  if (expr.kind == Kind::item) return item_of(subject, rest.positional[0]);
  return slice(subject, rest.positional[0], rest.positional[1], rest.positional[2]);
}

Arguments Evaluator::arguments(const Expr& expr, std::size_t first, const Scope& scope) {
  Arguments result;
  for (const Expr& operand : expr.operands | std::views::drop(first)) {
    Value value = evaluate(operand, scope);
    if (operand.label.empty()) {
      result.positional.push_back(std::move(value));
    } else if (operand.label == "*") {
      for (Value& item : value.items()) result.positional.push_back(std::move(item));
    } else if (operand.label == "**") {
      spend(value.dict().size() * item_cost);
      for (const auto& [key, item] : value.dict()) result.named.emplace_back(key.string(), item);
    } else {
      result.named.emplace_back(operand.label, std::move(value));
    }
  }
  return result;
}

}  // namespace pkgbuild::jinja
