#pragma once

#include "lexer.hpp"

namespace pkgbuild::jinja {

struct Expr {
  enum class Kind {
    /// `value`.
    literal,
    /// `text`.
    name,
    list,
    tuple,
    /// Keys and values alternate.
    dict,
    /// `operands[0].text`.
    attribute,
    /// `operands[0][operands[1]]`.
    item,
    /// The sequence, start, stop and step.
    slice,
    /// The function, then its arguments.
    call,
    /// `text` names it; the operands are the subject and the arguments.
    filter,
    test,
    /// `text` is the operator in these two.
    unary,
    binary,
    /// A chain such as `a < b < c`.
    comparison,
    /// The value, the condition and the optional alternative.
    conditional,
  };

  Kind kind = Kind::literal;
  Position at;
  std::string text;
  Value value;
  std::vector<Expr> operands;
  /// What stands before an operand: an argument's name, "*" or "**", or the operator in a comparison.
  std::string label;
  int height = 0;
};

struct Statement {
  enum class Kind {
    /// `text`.
    text,
    /// `expressions[0]`.
    print,
    /// `do`: evaluates `expressions[0]`.
    effect,
    /// `if expressions[0]`, with `body` and `otherwise`.
    branch,
    /// `for expressions[0] in expressions[1] if expressions[2]`, with `body` and `otherwise`.
    loop,
    /// `set expressions[0] = expressions[1]`.
    assignment,
    /// Runs `body` in a scope of its own, with its output in the variable `captured_name`, and then `otherwise`. This
    /// is what `filter` and the block form of `set` become.
    capture,
    /// `with`: runs `body` in a scope of its own.
    scope,
    /// `text` is its name; each expression is a default, labelled with the parameter's name.
    macro,
    /// `include expressions[0]`; a `text` that is not empty ignores a missing file.
    include,
    /// `import expressions[0] as text`, or `from expressions[0] import` the other expressions `as` their labels.
    import,
  };

  Kind kind = Kind::text;
  Position at;
  std::string text;
  std::vector<Expr> expressions;
  std::vector<Statement> body;
  std::vector<Statement> otherwise;
  /// Whether the body of a loop mentions the variable `loop`, which is costly to make.
  bool reads_loop = false;
};
using Block = std::vector<Statement>;

/// No template can spell it.
inline constexpr std::string_view captured_name = "<captured>";

Expr parse_expression(std::string_view text, const Location& where);
Block parse_template(std::string_view text, const Location& where, const Syntax& syntax);

/// The variables and functions that they mention.
std::set<std::string> names_in(const Expr& expr);
std::set<std::string> names_in(const Block& block);

}  // namespace pkgbuild::jinja
