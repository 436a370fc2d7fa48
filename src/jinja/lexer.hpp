#pragma once

#include "pkgbuild/jinja/template.hpp"

namespace pkgbuild::jinja {

/// In the user's file; 0 where the text's own place is unknown.
struct Position {
  int line = 0;
  int column = 0;
};

struct Token {
  enum class Kind { text, print_start, print_end, block_start, block_end, name, number, string, symbol, end };

  Kind kind = Kind::end;
  /// For a string, with its escapes resolved.
  std::string text;
  Position at;
};

/// Both end with a token of the kind `end`.
std::vector<Token> tokenize_template(std::string_view text, const Location& where, const Syntax& syntax);
std::vector<Token> tokenize_expression(std::string_view text, const Location& where);

}  // namespace pkgbuild::jinja
