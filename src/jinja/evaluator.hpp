#pragma once

#include "budget.hpp"
#include "tree.hpp"

namespace pkgbuild::jinja {

struct Scope {
  std::shared_ptr<Scope> parent;
  /// The file of the statements that run in it.
  std::string file;
  std::map<std::string, Value, std::less<>> variables;

  [[nodiscard]] Location location(Position at) const;
};

/// Evaluates expressions within the limits of one render.
class Evaluator {
 public:
  explicit Evaluator(const Context& context) : context_(context) {}

  Value evaluate(const Expr& expr, const Scope& scope);
  bool holds(const Expr& condition, const Scope& scope);
  /// The text that `{{ value }}` gives.
  [[nodiscard]] std::string printed(const Value& value) const;

  /// Runs `step` as one step, one level deeper. An error without a location gets this one.
  template <class Step>
  auto at(Position position, const Scope& scope, const Step& step) {
    try {
      enter();
      const std::unique_ptr<int, void (*)(int*)> leave(&depth_, [](int* depth) { --*depth; });
      return step();
    } catch (const InputError& error) {
      rethrow(error, scope.location(position));
    }
  }

 private:
  void enter();
  [[noreturn]] void rethrow(const InputError& error, const Location& where) const;
  Value compute(const Expr& expr, const Scope& scope);
  Value variable(const std::string& name, const Scope& scope);
  Value binary(const Expr& expr, const Scope& scope);
  Value comparison(const Expr& expr, const Scope& scope);
  Value access(const Expr& expr, const Scope& scope);
  Arguments arguments(const Expr& expr, std::size_t first, const Scope& scope);
  [[nodiscard]] bool truthy(const Value& value) const;

  const Context& context_;
  Budget budget_;
  int depth_ = 0;
  std::string last_undefined_;
};

/// Runs a whole template.
Rendered run_template(const Block& body, const std::string& file, const Context& context);

}  // namespace pkgbuild::jinja
