#include "expression_parser.hpp"
#include "limits.hpp"

namespace pkgbuild::jinja {
namespace {

class StatementParser {
 public:
  explicit StatementParser(ExpressionParser& parser) : parser_(parser) {}

  /// Reads up to the end, or up to a tag that starts with one of `enders`, whose name is then next.
  Block block(const Token& opener = {}, const Strings& enders = {}) {
    check_nesting(++depth_, parser_.location(opener.at));
    Block statements;
    while (true) {
      const Token token = parser_.next();
      if (token.kind == Token::Kind::end) {
        if (enders.empty()) break;
        throw InputError(parser_.location(opener.at),
                         fmt::format("`{}` is never closed with `{}`", opener.text, enders.back()));
      }
      if (token.kind == Token::Kind::text) {
        statements.push_back({.at = token.at, .text = token.text});
      } else if (token.kind == Token::Kind::print_start) {
        statements.push_back({.kind = Kind::print, .at = token.at, .expressions = {parser_.expressions()}});
        parser_.expect(Token::Kind::print_end, "`}}`");
      } else if (contains(enders, parser_.peek().text)) {
        break;
      } else {
        statements.push_back(statement(parser_.expect(Token::Kind::name, "a statement")));
        end_tag();
      }
    }
    --depth_;
    return statements;
  }

 private:
  using Kind = Statement::Kind;

  void end_tag() { parser_.expect(Token::Kind::block_end, "`%}`"); }
  std::string name() { return parser_.expect(Token::Kind::name, "a name").text; }

  /// Ends the opening tag, and reads through the name of the closing one.
  Block closed_block(const Token& opener) {
    end_tag();
    Block body = block(opener, {"end" + opener.text});
    parser_.next();
    return body;
  }

  /// Leaves the `%}` of the statement's last tag.
  Statement statement(const Token& keyword) {
    if (keyword.text == "if") return branch(keyword);
    if (keyword.text == "for") return loop(keyword);
    if (keyword.text == "set") return assignment(keyword);
    if (keyword.text == "with") return scope(keyword);
    if (keyword.text == "macro") return macro(keyword);
    if (keyword.text == "filter") return filter_block(keyword);
    if (keyword.text == "include" || keyword.text == "import" || keyword.text == "from") return other_file(keyword);
    if (keyword.text == "do") return {.kind = Kind::effect, .at = keyword.at, .expressions = {parser_.expressions()}};
    const bool is_stray = keyword.text.starts_with("end") || keyword.text == "else" || keyword.text == "elif";
    throw InputError(
        parser_.location(keyword.at),
        fmt::format("{} `{}`", is_stray ? "unexpected" : "unknown statement", keyword.text),
        is_stray ? "" : "the statements are if, for, set, with, macro, filter, include, import, do and raw");
  }

  Statement branch(const Token& opener) {
    Statement result{.kind = Kind::branch, .at = opener.at, .expressions = {parser_.expressions(false)}};
    open_body();
    result.body = block(opener, {"elif", "else", "endif"});
    if (parser_.accept("elif")) {
      check_nesting(++depth_, parser_.location(parser_.peek().at));
      result.otherwise.push_back(branch(opener));
      --depth_;
    } else {
      read_else(result, opener);
    }
    return result;
  }

  /// As in Python, a colon may stand before a body.
  void open_body() {
    parser_.accept(":");
    end_tag();
  }

  void read_else(Statement& statement, const Token& opener) {
    if (parser_.next().text != "else") return;
    parser_.accept(":");
    statement.otherwise = closed_block(opener);
  }

  Statement loop(const Token& opener) {
    Statement result{.kind = Kind::loop, .at = opener.at, .expressions = {parser_.target()}};
    parser_.expect("in");
    result.expressions.push_back(parser_.expressions(false));
    if (parser_.accept("if")) result.expressions.push_back(parser_.expression());
    open_body();
    result.body = block(opener, {"else", "endfor"});
    result.reads_loop = names_in(result.body).contains("loop");
    read_else(result, opener);
    return result;
  }

  Expr filtered_capture(Position at, bool starts_with_filter) {
    Expr value{.kind = Expr::Kind::name, .at = at, .text = std::string(captured_name)};
    while (std::exchange(starts_with_filter, false) || parser_.accept("|")) value = parser_.filter(std::move(value));
    return value;
  }

  Statement assignment(const Token& opener) {
    Statement result{.kind = Kind::assignment, .at = opener.at, .expressions = {parser_.target()}};
    if (parser_.accept("=")) {
      result.expressions.push_back(parser_.expressions());
      return result;
    }
    if (!parser_.is("|") && parser_.peek().kind != Token::Kind::block_end) parser_.fail_expecting("`=`");
    result.expressions.push_back(filtered_capture(opener.at, false));
    return {.kind = Kind::capture, .at = opener.at, .body = closed_block(opener), .otherwise = {result}};
  }

  Statement filter_block(const Token& opener) {
    const Statement print{.kind = Kind::print, .at = opener.at, .expressions = {filtered_capture(opener.at, true)}};
    return {.kind = Kind::capture, .at = opener.at, .body = closed_block(opener), .otherwise = {print}};
  }

  Statement scope(const Token& opener) {
    Statement result{.kind = Kind::scope, .at = opener.at};
    for (bool more = parser_.peek().kind == Token::Kind::name; more; more = parser_.accept(",")) {
      Expr target = parser_.target();
      parser_.expect("=");
      result.body.push_back(
          {.kind = Kind::assignment, .at = opener.at, .expressions = {std::move(target), parser_.expression()}});
    }
    for (Statement& inner : closed_block(opener)) result.body.push_back(std::move(inner));
    return result;
  }

  Statement macro(const Token& opener) {
    Statement result{.kind = Kind::macro, .at = opener.at, .text = name()};
    parser_.expect("(");
    while (!parser_.is(")")) {
      const std::string parameter = name();
      const Value unset = Value::undefined(fmt::format("the argument `{}` is missing", parameter));
      result.expressions.push_back(parser_.accept("=") ? parser_.expression() : Expr{.value = unset});
      result.expressions.back().label = parameter;
      if (!parser_.accept(",")) break;
    }
    parser_.expect(")");
    result.body = closed_block(opener);
    return result;
  }

  Statement other_file(const Token& keyword) {
    Statement result{.kind = Kind::import, .at = keyword.at, .expressions = {parser_.expression()}};
    if (keyword.text == "include") {
      result.kind = Kind::include;
      if (parser_.accept("ignore")) result.text = name();
    } else if (keyword.text == "import") {
      parser_.expect("as");
      result.text = name();
    } else {
      parser_.expect("import");
      do {
        const std::string imported = name();
        result.expressions.push_back({.value = imported, .label = parser_.accept("as") ? name() : imported});
      } while (parser_.accept(","));
    }
    if (parser_.accept("with") || parser_.accept("without")) parser_.expect("context");
    return result;
  }

  ExpressionParser& parser_;
  int depth_ = 0;
};

}  // namespace

Block parse_template(std::string_view text, const Location& where, const Syntax& syntax) {
  ExpressionParser parser(tokenize_template(text, where, syntax), where.file);
  return StatementParser(parser).block();
}

}  // namespace pkgbuild::jinja
