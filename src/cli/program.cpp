#include "program.hpp"

#include <CLI/CLI.hpp>

#include "pkgbuild/base/installation.hpp"
#include "pkgbuild/base/interrupt.hpp"
#include "registry.hpp"
#include "terminal.hpp"

namespace pkgbuild::cli {
namespace {

constexpr int work_failed = 1;
constexpr int bad_input = 2;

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

  /// False if all that was asked for is the help, which has then been printed.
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
      return;
    }
    option->option_text(placeholder);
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

std::string overview() {
  std::string text =
      "Builds, checks and publishes conda packages and wheels of GPU libraries.\n\n"
      "Usage: pkgbuild [COMMAND] [OPTIONS] ...    Without a command, it builds.\n\nCommands:\n";
  for (const auto& [name, command] : registered_commands()) {
    if (!command.info.summary.empty()) text += fmt::format("  {:<13} {}\n", name, command.info.summary);
  }
  return text +
         "\nExample:\n  pkgbuild --cuda 12.6 recipes/saxpy\n\n"
         "pkgbuild COMMAND --help lists a command's options; pkgbuild --version prints the version.\n";
}

/// Takes the command's name off the front of `arguments`.
const Registration& take_command(Strings& arguments) {
  const auto& commands = registered_commands();
  for (std::ptrdiff_t count = std::min<std::ptrdiff_t>(2, std::ssize(arguments)); count > 0; --count) {
    const auto found = commands.find(join({arguments.begin(), arguments.begin() + count}, " "));
    if (found == commands.end()) continue;
    arguments.erase(arguments.begin(), arguments.begin() + count);
    return found->second;
  }
  const std::string& first = arguments.front();
  if (!first.starts_with('-') && !fs::exists(first)) {
    for (const auto& [name, command] : commands) {
      if (command.info.summary.empty() || !nearest(first, {words(name).front()})) continue;
      throw InputError(fmt::format("'{}' is neither a command nor a recipe", first),
                       fmt::format("did you mean pkgbuild {}?", name));
    }
  }
  return commands.at("build");
}

int run_command(Strings arguments, const Environment& environment) {
  const Registration& registration = take_command(arguments);
  const std::unique_ptr<Command> command = registration.create();
  Parser parser(registration.info);
  command->declare(parser);
  bool json = false;
  bool verbose = false;
  bool quiet = false;
  parser.flag("--json", json, "Print the result as JSON");
  parser.flag("-v,--verbose", verbose, "Show everything, the scripts' output too");
  parser.flag("-q,--quiet", quiet, "Show only warnings and errors");
  if (!parser.parse(std::move(arguments))) return 0;

  auto verbosity = quiet ? Terminal::Verbosity::quiet : Terminal::Verbosity::normal;
  if (verbose) verbosity = Terminal::Verbosity::verbose;
  Terminal terminal(environment, verbosity);
  return command->run({.environment = environment, .reporter = terminal, .json = json});
}

}  // namespace

int run_program(Strings arguments) {
  if (arguments.size() == 2 && (arguments[0] == "help" || arguments[0] == "--help"))
    arguments = {arguments[1], "--help"};
  if (arguments.empty() || (arguments.size() == 1 && contains({"-h", "--help", "help"}, arguments.front()))) {
    fmt::print(arguments.empty() ? stderr : stdout, "{}", overview());
    return arguments.empty() ? bad_input : 0;
  }
  if (arguments.front() == "--version" || arguments.front() == "-V") {
    fmt::print("pkgbuild {}\n", version());
    return 0;
  }
  catch_interrupts();
  const Environment environment = own_environment();
  try {
    return run_command(std::move(arguments), environment);
  } catch (const std::exception& error) {
    Terminal terminal(environment, Terminal::Verbosity::normal);
    if (const int signal = interrupt_signal()) {
      terminal.error("interrupted");
      return 128 + signal;
    }
    terminal.error(describe(error));
    return dynamic_cast<const InputError*>(&error) != nullptr ? bad_input : work_failed;
  }
}

}  // namespace pkgbuild::cli
