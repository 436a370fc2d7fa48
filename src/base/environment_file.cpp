#include "environment_file.hpp"

#include <algorithm>

namespace pkgbuild {
namespace {

/// The kernel's limit for one variable.
constexpr std::size_t longest_variable = std::size_t{128} << 10U;
constexpr std::string_view name_letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789";

class EnvironmentReader {
 public:
  EnvironmentReader(Environment environment, std::string_view text, const std::string& origin, Reporter& reporter)
      : environment_(std::move(environment)), rest_(text), origin_(origin), reporter_(reporter) {}

  Environment read() && {
    while (!rest_.empty()) {
      start_line_ = line_;
      skip_blanks();
      if (!at_line_end() && !rest_.starts_with('#') && !rest_.starts_with(';')) read_assignment();
      take(std::min(rest_.find('\n'), rest_.size() - 1) + 1);
    }
    return std::move(environment_);
  }

 private:
  /// The line is in the text, because a Location with one would show the line, and with it a token.
  [[nodiscard]] std::string at_line(std::string_view message) const {
    return fmt::format("{}:{}: {}", origin_, start_line_, message);
  }

  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    line_ += std::ranges::count(taken, '\n');
    return taken;
  }

  void skip_blanks() { take(rest_.find_first_not_of(" \t\r")); }
  [[nodiscard]] bool at_line_end() const { return rest_.empty() || rest_.starts_with('\n'); }

  void read_assignment() {
    name_ = take(rest_.find_first_not_of(name_letters));
    skip_blanks();
    const bool is_exported = name_ == "export" && !rest_.starts_with('=');
    if (is_exported) name_ = take(rest_.find_first_not_of(name_letters));
    skip_blanks();
    const bool has_name = !name_.empty() && (name_.front() < '0' || name_.front() > '9');
    if (has_name && is_exported && at_line_end()) return;
    if (!has_name || !rest_.starts_with('=')) {
      throw InputError(at_line("this line sets no variable"), "write NAME=VALUE; the file is not run as a script");
    }
    take(1);
    skip_blanks();
    value_.clear();
    has_literal_dollar_ = false;
    if (rest_.starts_with('"') || rest_.starts_with('\'')) {
      read_quoted();
    } else {
      read_bare();
    }
    if (value_.contains('\0')) throw InputError(at_line(name_ + " holds a NUL byte"), "save the file as text");
    if (has_literal_dollar_) {
      reporter_.warning({}, at_line(fmt::format("the $ in {0} stays as it is, since only ${0} itself is expanded; "
                                                "write the value out, or put it in single quotes",
                                                name_)));
    }
    environment_[name_] = value_;
  }

  void add(std::string_view text) {
    value_ += text;
    if (value_.size() >= longest_variable) throw InputError(at_line(name_ + " is longer than 128 KiB"));
  }

  /// At a dollar sign.
  void read_expansion() {
    const std::string_view after = rest_.substr(1);
    const bool in_braces = after.starts_with("{" + name_ + "}");
    const bool is_bare = after.substr(0, after.find_first_not_of(name_letters)) == name_;
    has_literal_dollar_ |= !in_braces && !is_bare;
    if (!in_braces && !is_bare) return add(take(1));
    take(name_.size() + (in_braces ? 3 : 1));
    add(value_or(environment_, name_));
  }

  void read_bare() {
    const std::string_view text = trim(rest_.substr(0, rest_.find('\n')));
    if (text.contains(" #") || text.contains('\\') || text.starts_with("~/")) {
      reporter_.warning({}, at_line(fmt::format("a #, \\ or ~ in {} is a part of its value; if that is right, put the "
                                                "value in single quotes",
                                                name_)));
    }
    for (const std::size_t left = rest_.size() - text.size(); rest_.size() > left;) {
      rest_.starts_with('$') ? read_expansion() : add(take(1));
    }
  }

  void read_quoted() {
    const char quote = take(1).front();
    while (!rest_.starts_with(quote)) {
      if (rest_.empty()) throw InputError(at_line(fmt::format("the quote that opens {} is never closed", name_)));
      if (quote == '"' && rest_.starts_with('$')) {
        read_expansion();
        continue;
      }
      const bool escapes = rest_.size() > 1 && rest_[0] == '\\' && std::string_view("\"\\$`").contains(rest_[1]);
      if (quote == '"' && escapes) take(1);
      add(take(1));
    }
    take(1);
    skip_blanks();
    if (!at_line_end() && !rest_.starts_with('#')) {
      throw InputError(at_line(fmt::format("the value of {} goes on after its closing quote", name_)),
                       "put the whole value in one pair of quotes");
    }
  }

  Environment environment_;
  std::string_view rest_;
  const std::string& origin_;
  Reporter& reporter_;
  std::int64_t line_ = 1;
  std::int64_t start_line_ = 1;
  std::string name_;
  std::string value_;
  bool has_literal_dollar_ = false;
};

}  // namespace

Environment with_environment_file(Environment environment, std::string_view text, const std::string& origin,
                                  Reporter& reporter) {
  return EnvironmentReader(std::move(environment), text, origin, reporter).read();
}

}  // namespace pkgbuild
