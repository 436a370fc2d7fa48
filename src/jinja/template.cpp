#include "pkgbuild/jinja/template.hpp"

#include "evaluator.hpp"

namespace pkgbuild::jinja {

std::set<std::string> names_in(const Expr& expr) {
  std::set<std::string> names;
  if (expr.kind == Expr::Kind::name && expr.text != captured_name) names.insert(expr.text);
  for (const Expr& operand : expr.operands) names.merge(names_in(operand));
  return names;
}

std::set<std::string> names_in(const Block& block) {
  std::set<std::string> names;
  for (const Statement& statement : block) {
    for (const Expr& expr : statement.expressions) names.merge(names_in(expr));
    names.merge(names_in(statement.body));
    names.merge(names_in(statement.otherwise));
  }
  return names;
}

Expression::Expression(std::string_view text, Location where)
    : root_(std::make_shared<const Expr>(parse_expression(text, where))), where_(std::move(where)) {}

Value Expression::evaluate(const Context& context) const {
  return Evaluator(context).evaluate(*root_, {.file = where_.file});
}

std::set<std::string> Expression::names() const {
  return names_in(*root_);
}

Template::Template(std::string_view text, Location where, const Syntax& syntax)
    : body_(std::make_shared<const Block>(parse_template(text, where, syntax))), where_(std::move(where)) {}

Rendered Template::render(const Context& context) const {
  return run_template(*body_, where_.file, context);
}

Value Template::evaluate(const Context& context) const {
  if (body_->size() != 1 || body_->front().kind != Statement::Kind::print) return render(context).text;
  const Scope scope{.file = where_.file};
  Evaluator evaluator(context);
  return evaluator.at(body_->front().at, scope, [&] {
    Value value = evaluator.evaluate(body_->front().expressions[0], scope);
    value.require_defined();
    return value;
  });
}

std::set<std::string> Template::names() const {
  return names_in(*body_);
}

}  // namespace pkgbuild::jinja
