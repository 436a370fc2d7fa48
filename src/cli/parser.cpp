#include "parser.hpp"

#include <CLI/CLI.hpp>

namespace pkgbuild::cli {
namespace {

class Parser final : public Arguments {
 public:
  explicit Parser(const CommandInfo& info) : app_(info.summary, "pkgbuild " + info.name) {
    app_.set_help_flag("-h,--help", "Show this help");
    app_.get_formatter()->column_width(36);
    app_.get_formatter()->enable_footer_formatting(false);
    if (!info.example.empty()) app_.footer("Example:\n  " + info.example);
  }

  void flag(const std::string& names, bool& value, const std::string& help) override {
    app_.add_flag(names, value, help);
  }
  void option(const std::string& names, std::string& value, const std::string& placeholder,
              const std::string& help) override {
    finish(app_.add_option(names, value, help), placeholder);
  }
  void option(const std::string& names, Strings& values, const std::string& placeholder,
              const std::string& help) override {
    // Through a function, because CLI11 would otherwise split a value that is written in square brackets.
    const auto add = [&values](const CLI::results_t& given) {
      append(values, given);
      return true;
    };
    CLI::Option* added = app_.add_option(names, add, help)->take_all();
    if (added->get_positional()) added->expected(1, -1)->allow_extra_args();
    finish(added, placeholder);
  }
  void option(const std::string& names, std::optional<std::int64_t>& value, const std::string& placeholder,
              const std::string& help) override {
    const auto read = [&value, names](const std::string& text) {
      value = parse_integer(text);
      if (!value || *value < 0) throw CLI::ValidationError(names, fmt::format("'{}' is not a whole number", text));
    };
    finish(app_.add_option_function<std::string>(names, read, help), placeholder);
  }

  bool parse(Strings arguments) {
    std::ranges::reverse(arguments);
    try {
      app_.parse(arguments);
      return true;
    } catch (const CLI::CallForHelp&) {
      fmt::print("{}", app_.help());
      return false;
    } catch (const CLI::ParseError& error) {
      if (const auto unknown = app_.remaining(); !unknown.empty()) reject(unknown.front());
      throw InputError(error.what(), fmt::format("see {} --help", app_.get_name()));
    }
  }

 private:
  static void finish(CLI::Option* option, const std::string& placeholder) {
    if (option->get_positional()) {
      option->type_name("")->required(!placeholder.starts_with('['));
    } else {
      option->option_text(placeholder);
    }
    if (placeholder.contains('|')) option->check(CLI::IsMember(split(placeholder, '|')));
  }

  [[noreturn]] void reject(const std::string& argument) const {
    Strings known;
    for (const CLI::Option* option : app_.get_options()) {
      for (const std::string& name : option->get_lnames()) known.push_back("--" + name);
    }
    const auto near = nearest(split(argument, '=').front(), known);
    throw InputError(
        fmt::format("{} '{}'", argument.starts_with('-') ? "unknown option" : "unexpected argument", argument),
        near ? fmt::format("did you mean {}?", *near) : fmt::format("see {} --help", app_.get_name()));
  }

  CLI::App app_;
};

}  // namespace

bool parse_arguments(const CommandInfo& info, const std::function<void(Arguments&)>& declare, Strings arguments) {
  Parser parser(info);
  declare(parser);
  return parser.parse(std::move(arguments));
}

}  // namespace pkgbuild::cli
