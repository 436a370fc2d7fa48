// What the scripts of share/completion call. It asks the commands themselves for their options, so no list can go
// stale.
#include <algorithm>

#include "../registry.hpp"
#include "pkgbuild/cli/build_flags.hpp"

namespace pkgbuild::cli {
namespace {

struct Declared {
  Strings names;
  /// Empty for a flag.
  std::string placeholder;
  std::string help;

  [[nodiscard]] bool is_positional() const { return !names.front().starts_with('-'); }
};

class Declarations final : public Arguments {
 public:
  explicit Declarations(const Registration& command) {
    command.create()->declare(*this);
    CommonFlags().declare(*this);
    add("-h,--help", "", "Show this help");
  }

  void flag(const std::string& names, bool& /*value*/, const std::string& help) override { add(names, "", help); }
  void option(const std::string& names, std::string& /*value*/, const std::string& placeholder,
              const std::string& help) override {
    add(names, placeholder, help);
  }
  void option(const std::string& names, Strings& /*values*/, const std::string& placeholder,
              const std::string& help) override {
    add(names, placeholder, help);
  }
  void option(const std::string& names, std::optional<std::int64_t>& /*value*/, const std::string& placeholder,
              const std::string& help) override {
    add(names, placeholder, help);
  }

  /// The option of this name, if it takes a value.
  [[nodiscard]] const Declared* taking_value(std::string_view name) const {
    const auto found = std::ranges::find_if(all, [&](const Declared& each) { return contains(each.names, name); });
    return found == all.end() || found->is_positional() || found->placeholder.empty() ? nullptr : &*found;
  }

  std::vector<Declared> all;

 private:
  void add(const std::string& names, const std::string& placeholder, const std::string& help) {
    all.push_back({.names = split(names, ','), .placeholder = placeholder, .help = help});
  }
};

struct Offer {
  /// Each with its description.
  StringMap words;
  /// Whether the shell should add the names of files.
  bool files = false;
};

/// `lead` is the part of the word that is finished, such as "--cuda=12.6,".
Offer values_of(const Declared& option, const std::string& lead, const Context& context) {
  Offer offer;
  if (option.placeholder.contains('|')) {
    for (const std::string& choice : split(option.placeholder, '|')) offer.words.emplace(lead + choice, "");
  } else if (contains({"--cuda", "--rocm"}, option.names.front())) {
    for (const variant::Toolchain& toolchain : variant::list_toolchains(config_folders(context))) {
      if (option.names.front().ends_with(backend_name(toolchain.backend)))
        offer.words.emplace(lead + toolchain.version, "");
    }
  } else {
    offer.files = option.is_positional() || contains({"CHANNEL", "DEST", "DIR", "FILE"}, option.placeholder);
  }
  return offer;
}

/// The words that can follow `before` in a command's name.
StringMap command_words(const Strings& before) {
  StringMap found;
  for (const auto& [name, command] : registered_commands()) {
    const Strings parts = words(name);
    const bool goes_on =
        parts.size() > before.size() && std::ranges::equal(before, parts | std::views::take(before.size()));
    if (goes_on && !command.info.summary.empty()) found.emplace(parts[before.size()], command.info.summary);
  }
  return found;
}

Offer offer_for(Strings before, const std::string& current, const Context& context) {
  const bool is_first = before.empty();
  if (StringMap names = command_words(before); !names.empty() && !current.starts_with('-')) {
    return {.words = std::move(names), .files = is_first};
  }
  const Registration* named = take_command_name(before);
  const Declarations declared(named != nullptr ? *named : default_command());

  const std::string lead = current.substr(0, current.find_last_of("=,") + 1);
  if (const Declared* option = before.empty() ? nullptr : declared.taking_value(before.back())) {
    return values_of(*option, lead, context);
  }
  if (const std::size_t equals = current.find('='); equals != std::string::npos) {
    if (const Declared* option = declared.taking_value(current.substr(0, equals)))
      return values_of(*option, lead, context);
  }

  Offer offer;
  if (is_first) offer.words.emplace("--version", "Print the version");
  for (const Declared& each : declared.all) {
    if (each.is_positional() && !current.starts_with('-')) return values_of(each, "", context);
    for (const std::string& name : each.names) {
      if (name.starts_with("--")) offer.words.emplace(name, each.help);
    }
  }
  return offer;
}

/// Prints "files" or "words", and then a line for each word that fits, with a tab before its description.
class CompleteWord final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.option("WORD", words_, "WORD...", "The arguments so far; the last is the unfinished one");
  }

  int run(const Context& context) override {
    const Offer offer = offer_for({words_.begin(), words_.end() - 1}, words_.back(), context);
    context.print(offer.files ? "files" : "words");
    for (const auto& [word, description] : offer.words) {
      if (word.starts_with(words_.back())) context.print(description.empty() ? word : word + "\t" + description);
    }
    return 0;
  }

 private:
  Strings words_;
};

const bool complete_word_registered = register_command<CompleteWord>({.name = "complete-word"});

}  // namespace
}  // namespace pkgbuild::cli
