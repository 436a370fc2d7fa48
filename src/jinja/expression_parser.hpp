#pragma once

#include "tree.hpp"

namespace pkgbuild::jinja {

/// Recursive descent over tokens, with Jinja2's precedence.
class ExpressionParser {
 public:
  ExpressionParser(std::vector<Token> tokens, std::string file) : tokens_(std::move(tokens)), file_(std::move(file)) {}

  /// An expression, or a tuple without parentheses. Without `conditionals` it stops before an `if`.
  Expr expressions(bool conditionals = true);
  Expr expression();
  /// What `set` and `for` assign to: a name, an attribute, or a tuple of these.
  Expr target();
  /// The filter whose name is next, applied to `subject`.
  Expr filter(Expr subject);

  [[nodiscard]] const Token& peek(std::size_t ahead = 0) const;
  Token next();
  /// Whether that token is this name or symbol.
  [[nodiscard]] bool is(std::string_view text, std::size_t ahead = 0) const;
  bool accept(std::string_view text);
  void expect(std::string_view text);
  Token expect(Token::Kind kind, std::string_view description);
  [[nodiscard]] Location location(Position at) const;
  [[noreturn]] void fail_expecting(std::string_view description) const;

 private:
  [[nodiscard]] Expr node(Expr::Kind kind, Position at, std::string text, Expr first) const;
  void add(Expr& parent, Expr operand) const;
  /// Calls `part` one level deeper.
  Expr nested(const std::function<Expr()>& part);

  Expr binary(std::size_t level);
  Expr negation();
  Expr comparison();
  Expr unary(bool with_filters);
  Expr postfix(Expr subject);
  Expr subscript(Expr subject);
  Expr test(Expr subject);
  void arguments(Expr& call);
  Expr primary();
  Expr collection(Expr::Kind kind, std::string_view closer);
  Value number();

  std::vector<Token> tokens_;
  std::string file_;
  std::size_t next_ = 0;
  int depth_ = 0;
};

}  // namespace pkgbuild::jinja
