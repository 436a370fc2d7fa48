#include "lexer.hpp"

#include "budget.hpp"

#include <algorithm>
#include <charconv>

#include "pkgbuild/base/regex.hpp"
#include "strings.hpp"

namespace pkgbuild::jinja {
namespace {

constexpr std::size_t max_tokens = 500'000;
constexpr std::string_view digits = "0123456789";
constexpr std::string_view name_characters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";

class Lexer {
 public:
  Lexer(std::string_view text, const Location& where)
      : rest_(text), file_(where.file), at_{where.line, std::max(where.column, 1)} {}

  std::vector<Token> read_template(const Syntax& syntax) {
    while (!rest_.empty()) {
      const std::size_t size = text_size(syntax);
      const bool prints = rest_.substr(size).starts_with(syntax.expression_start);
      const std::size_t opener = prints ? syntax.expression_start.size() : 2;
      read_text(size, size < rest_.size() && rest_.substr(size + opener).starts_with('-'));
      if (prints) {
        read_tag(opener, Token::Kind::print_start, "}}", Token::Kind::print_end);
      } else if (rest_.starts_with("{#")) {
        skip_comment();
      } else if (!rest_.empty() && !read_raw()) {
        read_tag(opener, Token::Kind::block_start, "%}", Token::Kind::block_end);
      }
    }
    return finish();
  }

  std::vector<Token> read_expression() {
    for (skip_whitespace(); !rest_.empty(); skip_whitespace()) read_token();
    return finish();
  }

 private:
  [[noreturn]] void fail(Position at, const std::string& message) const {
    throw InputError({.file = file_, .line = at.line, .column = at.line == 0 ? 0 : at.column}, message);
  }

  std::vector<Token> finish() {
    emit(Token::Kind::end, 0);
    return std::move(tokens_);
  }

  void advance(std::size_t size) {
    for (const char c : rest_.substr(0, size)) {
      if (c == '\n' && at_.line != 0) ++at_.line;
      at_.column = c == '\n' ? 1 : at_.column + 1;
    }
    rest_.remove_prefix(std::min(size, rest_.size()));
  }

  void add(Token token) {
    if (tokens_.size() >= max_tokens)
      fail(token.at, fmt::format("the template has more than {} words and symbols", max_tokens));
    spend(step_cost);
    tokens_.push_back(std::move(token));
  }

  void emit(Token::Kind kind, std::size_t size) {
    add({.kind = kind, .text = std::string(rest_.substr(0, size)), .at = at_});
    advance(size);
  }

  /// A no-break space, as pasted from a web page, counts as white space in Python too.
  void skip_whitespace() {
    advance(rest_.find_first_not_of(whitespace));
    while (rest_.starts_with("\u00A0")) advance(rest_.find_first_not_of(whitespace, 2));
  }

  [[nodiscard]] bool is_at(std::size_t index, std::string_view choices) const {
    return index < rest_.size() && choices.contains(rest_[index]);
  }

  [[nodiscard]] std::size_t skip(std::size_t index, std::string_view choices) const {
    return std::min(rest_.find_first_not_of(choices, index), rest_.size());
  }

  /// Up to the next tag.
  [[nodiscard]] std::size_t text_size(const Syntax& syntax) const {
    const std::string firsts = {'{', syntax.expression_start.front()};
    std::size_t at = rest_.find_first_of(firsts);
    for (; at != std::string_view::npos; at = rest_.find_first_of(firsts, at + 1)) {
      if (rest_.substr(at).starts_with(syntax.expression_start)) return at;
      if (syntax.statements && rest_[at] == '{' && is_at(at + 1, "%#")) return at;
    }
    return rest_.size();
  }

  void read_text(std::size_t size, bool trim_end) {
    const std::size_t kept = trim_end ? rest_.substr(0, size).find_last_not_of(whitespace) + 1 : size;
    if (kept > 0) emit(Token::Kind::text, kept);
    advance(size - kept);
  }

  void skip_comment() {
    const std::size_t end = rest_.find("#}", 2);
    if (end == std::string_view::npos) fail(at_, "this comment is never closed with `#}`");
    const bool trims = rest_[end - 1] == '-';
    advance(end + 2);
    if (trims) skip_whitespace();
  }

  bool read_raw() {
    static const Regex opening(R"(\A\{%[-+]?\s*raw\s*(?:-%\}\s*|%\}))");
    static const Regex closing(R"(\{%([-+]?)\s*endraw\s*(?:-%\}\s*|\+?%\}))");
    const auto start = opening.search(rest_);
    if (!start) return false;
    const Position at = at_;
    advance(start->end);
    const auto end = closing.search(rest_);
    if (!end) fail(at, "`raw` is never closed with `endraw`");
    read_text(end->begin, (*end)[1] == "-");
    advance(end->end - end->begin);
    return true;
  }

  void read_tag(std::size_t opener, Token::Kind start, std::string_view closer, Token::Kind end) {
    const Position at = at_;
    emit(start, opener);
    if (is_at(0, "-+")) advance(1);
    open_brackets_ = 0;
    for (skip_whitespace(); !rest_.empty() && !rest_.starts_with('#'); skip_whitespace()) {
      const std::size_t sign = is_at(0, "-+") ? 1 : 0;
      // Inside a dict, `}}` closes brackets and not the tag.
      if (rest_.substr(sign).starts_with(closer) && (open_brackets_ <= 0 || closer == "%}")) {
        const bool trims = rest_.starts_with('-');
        advance(sign);
        emit(end, closer.size());
        if (trims) skip_whitespace();
        return;
      }
      if (!is_at(0, "'\"+-*/%~[](){}<>=!.:|,") && !is_at(0, name_characters) && at_.line != at.line) break;
      read_token();
    }
    fail(at, fmt::format("this tag is never closed with `{}`", closer));
  }

  void read_token() {
    if (is_at(0, digits)) {
      emit(Token::Kind::number, number_size());
    } else if (is_at(0, name_characters)) {
      emit(Token::Kind::name, skip(0, name_characters));
    } else if (is_at(0, "'\"")) {
      read_string();
    } else if ((is_at(0, "<>=!") && is_at(1, "=")) || rest_.starts_with("//") || rest_.starts_with("**")) {
      emit(Token::Kind::symbol, 2);
    } else if (is_at(0, "+-*/%~[](){}<>=.:|,")) {
      if (is_at(0, "{")) ++open_brackets_;
      if (is_at(0, "}")) --open_brackets_;
      emit(Token::Kind::symbol, 1);
    } else {
      fail(at_, fmt::format("unexpected character `{}`", characters(rest_.substr(0, 4)).front()));
    }
  }

  [[nodiscard]] std::size_t number_size() const {
    if (rest_.starts_with('0') && is_at(1, "xob")) return skip(2, name_characters);
    std::size_t size = skip(0, "0123456789_");
    // `pair.0.1` is two look-ups.
    if (!tokens_.empty() && tokens_.back().kind == Token::Kind::symbol && tokens_.back().text == ".") return size;
    if (is_at(size, ".") && is_at(size + 1, digits)) size = skip(size + 1, digits);
    const std::size_t exponent = size + (is_at(size + 1, "+-") ? 2 : 1);
    return is_at(size, "eE") && is_at(exponent, digits) ? skip(exponent, digits) : size;
  }

  void read_string() {
    Token token{.kind = Token::Kind::string, .at = at_};
    const char quote = rest_.front();
    for (advance(1); !rest_.starts_with(quote);) {
      if (rest_.size() < 2) fail(token.at, "this string is never closed");
      if (rest_.front() == '\\') {
        token.text += read_escape();
      } else {
        token.text += rest_.front();
        advance(1);
      }
    }
    advance(1);
    add(std::move(token));
  }

  std::string read_escape() {
    const char letter = rest_[1];
    if (const auto power = std::string_view("xuU").find(letter); power != std::string_view::npos) {
      const std::size_t size = std::size_t{2} << power;
      const std::string_view hex = rest_.substr(2, size);
      std::uint32_t code = 0;
      const char* end = std::from_chars(hex.data(), hex.data() + hex.size(), code, 16).ptr;
      if (end != hex.data() + size || code > 0x10FFFF) fail(at_, "malformed escape in a string");
      advance(2 + size);
      return encode_character(code);
    }
    advance(2);
    if (letter == '\n') return {};
    const auto known = std::string_view("ntrabfv\\'\"").find(letter);
    return known == std::string_view::npos ? std::string{'\\', letter} : std::string{"\n\t\r\a\b\f\v\\'\""[known]};
  }

  std::string_view rest_;
  std::string file_;
  Position at_;
  int open_brackets_ = 0;
  std::vector<Token> tokens_;
};

}  // namespace

std::vector<Token> tokenize_template(std::string_view text, const Location& where, const Syntax& syntax) {
  return Lexer(text, where).read_template(syntax);
}

std::vector<Token> tokenize_expression(std::string_view text, const Location& where) {
  return Lexer(text, where).read_expression();
}

}  // namespace pkgbuild::jinja
