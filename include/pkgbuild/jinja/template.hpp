#pragma once

#include <set>

#include "pkgbuild/jinja/value.hpp"

/// Jinja templates, and the Python-like expressions in them. Every fault is an InputError with a location.
namespace pkgbuild::jinja {

struct SourceText {
  std::string text;
  std::string file;
};

/// What a template can see, beside the built-in filters, tests and functions.
struct Context {
  /// Called for each name that the template reads and has not set, so it can also record what is used.
  std::function<std::optional<Value>(std::string_view name)> lookup;
  /// These win over the built-in ones. The filtered value is the first positional argument.
  std::map<std::string, Function, std::less<>> filters;
  /// Finds the template that `include` or `import` names.
  std::function<std::optional<SourceText>(const std::string& name)> load;
  /// Candidates for "did you mean" when a name is undefined.
  std::function<Strings()> known_names;
  /// MiniJinja's ways where they differ from Jinja2's: `true`, `false` and `none` print in lower case, and an
  /// undefined value counts as false in a condition and as unequal in a comparison.
  bool minijinja = false;
  /// An expression that is undefined or fails is false and prints as nothing.
  bool lenient = false;
};

struct Rendered {
  std::string text;
  /// For each line of `text`, the place in the source where it starts.
  std::vector<Location> origins;
  /// For each place that printed the None of a failed look-up, such as `environ.get("X")`, the key.
  std::vector<std::pair<Location, std::string>> missing_keys;
  /// What the template set at its top level, without macros.
  std::map<std::string, Value, std::less<>> variables;
};

struct Syntax {
  /// recipe.yaml has "${{".
  std::string expression_start = "{{";
  /// Whether `{% %}` and `{# #}` are special.
  bool statements = true;
};

struct Expr;
struct Statement;

/// One expression, without braces. Cheap to copy.
class Expression {
 public:
  /// `where` is the place of the text's first character.
  Expression(std::string_view text, Location where);

  /// The result may be undefined.
  [[nodiscard]] Value evaluate(const Context& context) const;
  /// The variables and functions that it mentions, whether or not an evaluation reaches them.
  [[nodiscard]] std::set<std::string> names() const;

 private:
  std::shared_ptr<const Expr> root_;
  Location where_;
};

/// Cheap to copy.
class Template {
 public:
  /// `where` is the place of the text's first character. A final newline is kept.
  Template(std::string_view text, Location where, const Syntax& syntax = {});

  [[nodiscard]] Rendered render(const Context& context) const;
  /// The expression's value if the text is exactly one expression in braces, and otherwise the rendered string.
  [[nodiscard]] Value evaluate(const Context& context) const;
  /// The variables and functions that it mentions, whether or not an evaluation reaches them.
  [[nodiscard]] std::set<std::string> names() const;

 private:
  std::shared_ptr<const std::vector<Statement>> body_;
  Location where_;
};

}  // namespace pkgbuild::jinja
