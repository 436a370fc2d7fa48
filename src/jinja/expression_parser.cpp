#include "expression_parser.hpp"

#include <algorithm>
#include <charconv>

#include "limits.hpp"

namespace pkgbuild::jinja {
namespace {

using Kind = Expr::Kind;

/// From the loosest to the tightest. `not` and the comparisons come between the second and the third.
constexpr std::array<std::array<std::string_view, 4>, 6> binary_levels = {
    {{"or"}, {"and"}, {"+", "-"}, {"~"}, {"*", "/", "//", "%"}, {"**"}}};
constexpr std::size_t sum_level = 2;

}  // namespace

const Token& ExpressionParser::peek(std::size_t ahead) const {
  return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
}

Token ExpressionParser::next() {
  Token token = peek();
  ++next_;
  return token;
}

bool ExpressionParser::is(std::string_view text, std::size_t ahead) const {
  const Token& token = peek(ahead);
  return (token.kind == Token::Kind::name || token.kind == Token::Kind::symbol) && token.text == text;
}

bool ExpressionParser::accept(std::string_view text) {
  if (!is(text)) return false;
  ++next_;
  return true;
}

void ExpressionParser::expect(std::string_view text) {
  if (!accept(text)) fail_expecting(fmt::format("`{}`", text));
}

Token ExpressionParser::expect(Token::Kind kind, std::string_view description) {
  if (peek().kind != kind) fail_expecting(description);
  return next();
}

Location ExpressionParser::location(Position at) const {
  return {.file = file_, .line = at.line, .column = at.line == 0 ? 0 : at.column};
}

void ExpressionParser::fail_expecting(std::string_view description) const {
  const std::string found = peek().kind == Token::Kind::end ? "the end" : fmt::format("`{}`", peek().text);
  throw InputError(location(peek().at), fmt::format("expected {}, found {}", description, found));
}

Expr ExpressionParser::node(Kind kind, Position at, std::string text, Expr first) const {
  Expr result{.kind = kind, .at = at, .text = std::move(text)};
  add(result, std::move(first));
  return result;
}

void ExpressionParser::add(Expr& parent, Expr operand) const {
  parent.height = std::max(parent.height, operand.height + 1);
  if (parent.height > max_nesting) check_nesting(parent.height, location(parent.at));
  parent.operands.push_back(std::move(operand));
}

Expr ExpressionParser::nested(const std::function<Expr()>& part) {
  if (++depth_ > max_nesting) check_nesting(depth_, location(peek().at));
  Expr result = part();
  --depth_;
  return result;
}

Expr ExpressionParser::expressions(bool conditionals) {
  const auto item = [&] { return conditionals ? expression() : nested([&] { return binary(0); }); };
  const Position at = peek().at;
  Expr first = item();
  if (!is(",")) return first;
  Expr tuple = node(Kind::tuple, at, {}, std::move(first));
  while (accept(",") && !is(")") && peek().kind != Token::Kind::block_end && peek().kind != Token::Kind::print_end) {
    add(tuple, item());
  }
  return tuple;
}

Expr ExpressionParser::expression() {
  return nested([&] {
    Expr result = binary(0);
    while (is("if")) {
      result = node(Kind::conditional, next().at, {}, std::move(result));
      add(result, binary(0));
      if (accept("else")) add(result, expression());
    }
    return result;
  });
}

Expr ExpressionParser::target() {
  Expr tuple{.kind = Kind::tuple, .at = peek().at};
  do {
    if (accept("(")) {
      add(tuple, nested([&] { return target(); }));
      expect(")");
      continue;
    }
    const Token name = expect(Token::Kind::name, "a name");
    Expr item{.kind = Kind::name, .at = name.at, .text = name.text};
    if (accept(".")) item = node(Kind::attribute, name.at, expect(Token::Kind::name, "a name").text, std::move(item));
    add(tuple, std::move(item));
  } while (accept(","));
  return tuple.operands.size() == 1 ? tuple.operands.front() : tuple;
}

Expr ExpressionParser::binary(std::size_t level) {
  const auto operand = [&] {
    if (level + 1 == sum_level) return negation();
    return level + 1 == binary_levels.size() ? unary(true) : binary(level + 1);
  };
  Expr result = operand();
  while (std::ranges::any_of(binary_levels.at(level), [&](std::string_view symbol) { return is(symbol); })) {
    const Token symbol = next();
    result = node(Kind::binary, symbol.at, symbol.text, std::move(result));
    add(result, operand());
  }
  return result;
}

Expr ExpressionParser::negation() {
  if (!is("not")) return comparison();
  const Position at = next().at;
  return node(Kind::unary, at, "not", nested([&] { return negation(); }));
}

Expr ExpressionParser::comparison() {
  const auto at_operator = [&] {
    return is("==") || is("!=") || is("<") || is("<=") || is(">") || is(">=") || is("in") || (is("not") && is("in", 1));
  };
  Expr first = binary(sum_level);
  if (!at_operator()) return first;
  Expr chain = node(Kind::comparison, peek().at, {}, std::move(first));
  while (at_operator()) {
    std::string symbol = accept("not") ? "not " : "";
    symbol += next().text;
    add(chain, binary(sum_level));
    chain.operands.back().label = std::move(symbol);
  }
  return chain;
}

Expr ExpressionParser::unary(bool with_filters) {
  Expr result;
  if (is("-") || is("+")) {
    const Token sign = next();
    result = node(Kind::unary, sign.at, sign.text, nested([&] { return unary(false); }));
  } else {
    result = postfix(primary());
  }
  while (with_filters) {
    if (accept("|")) {
      result = filter(std::move(result));
    } else if (accept("is")) {
      result = test(std::move(result));
    } else {
      break;
    }
  }
  return result;
}

Expr ExpressionParser::postfix(Expr subject) {
  while (true) {
    const Position at = subject.at;
    if (is("(")) {
      subject = node(Kind::call, at, {}, std::move(subject));
      arguments(subject);
    } else if (accept("[")) {
      subject = subscript(std::move(subject));
    } else if (!accept(".")) {
      return subject;
    } else if (peek().kind == Token::Kind::number) {
      subject = node(Kind::item, at, {}, std::move(subject));
      add(subject, {.value = number()});
    } else {
      subject = node(Kind::attribute, at, expect(Token::Kind::name, "a name").text, std::move(subject));
    }
  }
}

Expr ExpressionParser::subscript(Expr subject) {
  const Position at = subject.at;
  Expr result = node(Kind::item, at, {}, std::move(subject));
  add(result, is(":") ? Expr{} : expression());
  if (is(":")) {
    result.kind = Kind::slice;
    for (int part = 0; part < 2; ++part) add(result, accept(":") && !is(":") && !is("]") ? expression() : Expr{});
  }
  expect("]");
  return result;
}

Expr ExpressionParser::filter(Expr subject) {
  const Token name = expect(Token::Kind::name, "a filter's name");
  Expr result = node(Kind::filter, name.at, name.text, std::move(subject));
  if (is("(")) arguments(result);
  return result;
}

Expr ExpressionParser::test(Expr subject) {
  const bool negated = accept("not");
  const Token name = expect(Token::Kind::name, "a test's name");
  Expr result = node(Kind::test, name.at, name.text, std::move(subject));
  const Token::Kind kind = peek().kind;
  const bool is_word = kind == Token::Kind::name && !is("else") && !is("or") && !is("and") && !is("if");
  if (is("(")) {
    arguments(result);
  } else if (is_word || kind == Token::Kind::string || kind == Token::Kind::number || is("[") || is("{")) {
    add(result, postfix(primary()));
  }
  return negated ? node(Kind::unary, name.at, "not", std::move(result)) : result;
}

void ExpressionParser::arguments(Expr& call) {
  expect("(");
  while (!is(")")) {
    std::string label;
    if (is("*") || is("**")) {
      label = next().text;
    } else if (peek().kind == Token::Kind::name && is("=", 1)) {
      label = next().text;
      next();
    }
    add(call, expression());
    call.operands.back().label = std::move(label);
    if (!accept(",")) break;
  }
  expect(")");
}

Expr ExpressionParser::primary() {
  const Position at = peek().at;
  if (accept("True") || accept("true")) return {.at = at, .value = true};
  if (accept("False") || accept("false")) return {.at = at, .value = false};
  if (accept("None") || accept("none")) return {.at = at};
  if (peek().kind == Token::Kind::name) return {.kind = Kind::name, .at = at, .text = next().text};
  if (peek().kind == Token::Kind::number) return {.at = at, .value = number()};
  if (peek().kind == Token::Kind::string) {
    std::string text;
    while (peek().kind == Token::Kind::string) text += next().text;
    return {.at = at, .value = std::move(text)};
  }
  if (is("[")) return collection(Kind::list, "]");
  if (is("{")) return collection(Kind::dict, "}");
  if (!accept("(")) fail_expecting("a value");
  Expr inner = is(")") ? Expr{.kind = Kind::tuple, .at = at} : expressions();
  expect(")");
  return inner;
}

Expr ExpressionParser::collection(Kind kind, std::string_view closer) {
  Expr result{.kind = kind, .at = next().at};
  while (!is(closer)) {
    add(result, expression());
    if (kind == Kind::dict) {
      expect(":");
      add(result, expression());
    }
    if (!accept(",")) break;
  }
  expect(closer);
  return result;
}

Value ExpressionParser::number() {
  const Token token = next();
  const std::string text = replace_all(token.text, "_", "");
  const char* end = text.data() + text.size();
  const auto check = [&](std::from_chars_result parsed) {
    if (parsed.ec != std::errc{} || parsed.ptr != end) {
      throw InputError(location(token.at), fmt::format("`{}` is not a number of 64 bits", token.text));
    }
  };
  const auto radix = text.size() > 1 ? std::string_view("xob").find(text[1]) : std::string_view::npos;
  if (radix == std::string_view::npos && text.find_first_of(".eE") != std::string::npos) {
    double real = 0;
    check(std::from_chars(text.data(), end, real));
    return text.find_first_of("eE") == std::string::npos ? Value::real(real, text) : Value(real);
  }
  std::int64_t integer = 0;
  check(radix == std::string_view::npos
            ? std::from_chars(text.data(), end, integer)
            : std::from_chars(text.data() + 2, end, integer, std::array{16, 8, 2}.at(radix)));
  return integer;
}

Expr parse_expression(std::string_view text, const Location& where) {
  ExpressionParser parser(tokenize_expression(text, where), where.file);
  Expr result = parser.expressions();
  parser.expect(Token::Kind::end, "the end of the expression");
  return result;
}

}  // namespace pkgbuild::jinja
