#include "key_finder.hpp"

namespace pkgbuild::recipe::meta {
namespace {

/// Groups 1 and 2 are the language and the function.
std::optional<Regex::Match> as_compiler_key(std::string_view key) {
  static const Regex form("(.+?)_(compiler|stdlib)(_version)?");
  return form.full_match(key);
}

constexpr std::string_view cdt_call = R"(\{\s*cdt\()";

Regex selector_pattern(const std::string& key) {
  const std::string pattern = R"(^[^#\[]*#?\s\[[^\]]*(?<!\w))" + Regex::escape(key) + R"([=<>!\]\s])";
  return Regex(key.starts_with("cdt_") ? fmt::format("{}|{}", pattern, cdt_call) : pattern);
}

Regex text_pattern(const std::string& key) {
  Strings forms = {
      R"(\{\s*(pin_[a-z]+\(\s*['"])?KEY\W.*\}\})",         // printed first, or pinned
      R"(^\s+-\s+NAME\s*(\s[\[#]|$))",                     // required without a version
      R"(\b(build|host):\s*\[([^\]]*,)?\s*NAME\s*[,\]])",  // the same in brackets
      R"((?<!\{)\{%\s*(el)?if.*KEY[^%]*%\})",              // anywhere in a condition, also within a longer name
      R"((?<!\{)\{%\s*for.*in\s*KEY\b[^%]*%\})",           // looped over
      R"((?<!\{)\{%\s*set.*=.*\bKEY\b[^%]*%\})",           // assigned from
  };
  const std::string name = replace_all(Regex::escape(key), "_", "[-_]");
  for (std::string& form : forms) {
    form = form.contains("NAME") ? replace_all(form, "NAME", name) : replace_all(form, "KEY", Regex::escape(key));
  }
  if (const auto compiler = as_compiler_key(key)) {
    forms.push_back(fmt::format(R"(\{{\s*{}\(['"]{}['"][^{{]*\}})", (*compiler)[2], Regex::escape((*compiler)[1])));
  }
  if (key.starts_with("cdt_")) forms.emplace_back(cdt_call);
  return Regex(join(forms, "|"));
}

}  // namespace

KeyFinder::KeyFinder(const variant::Config& config) : has_sysroot_(config.axes.contains("CONDA_BUILD_SYSROOT")) {
  for (const std::string& key : config.axes | std::views::keys) {
    const auto compiler = as_compiler_key(key);
    keys_.push_back({.name = key, .sign = compiler ? (*compiler)[1] : key});
    if (key.starts_with("cdt_")) keys_.back().sign = "cdt";
  }
}

const KeyFinder::Found& KeyFinder::search(std::string_view line) {
  const auto [entry, is_new] = lines_.try_emplace(std::string(line));
  if (!is_new) return entry->second;
  const std::string spelling = replace_all(line, "-", "_");
  for (Key& key : keys_) {
    if (!spelling.contains(key.sign)) continue;
    if (!key.in_text) {
      key.in_selector = selector_pattern(key.name);
      key.in_text = text_pattern(key.name);
    }
    if (key.in_selector->search(line)) entry->second.in_selector.push_back(key.name);
    if (key.in_text->search(line)) entry->second.in_text.push_back(key.name);
  }
  for (Strings* keys : {&entry->second.in_selector, &entry->second.in_text}) {
    const bool compiles =
        contains(*keys, "c_compiler") || contains(*keys, "cxx_compiler") || contains(*keys, "c_stdlib");
    if (compiles && has_sysroot_) keys->emplace_back("CONDA_BUILD_SYSROOT");
  }
  return entry->second;
}

variant::KeySet KeyFinder::in_selectors(const Lines& lines) {
  variant::KeySet keys;
  for (const std::string_view line : lines) {
    for (const std::string& key : search(line).in_selector) keys.insert(key);
  }
  return keys;
}

variant::KeySet KeyFinder::in_text(const Lines& lines) {
  variant::KeySet keys;
  for (const std::string_view line : lines) {
    for (const std::string& key : search(line).in_text) keys.insert(key);
  }
  return keys;
}

const variant::KeySet& KeyFinder::in_script(const fs::path& file) {
  const auto [entry, is_new] = scripts_.try_emplace(file);
  const bool is_shell = file.extension() == ".sh";
  if (!is_new || (!is_shell && file.extension() != ".bat") || !fs::is_regular_file(file)) return entry->second;
  // conda-build sees only the first variable of each line of a shell script, and only one that ends a word.
  static const Regex shell_variable(R"((?m)^[^$\n]*\$\{?\s*(\w+)[\s|}])");
  static const Regex batch_variable(R"(%(\w+)(?=%))");
  variant::KeySet names;
  for (const auto& match : (is_shell ? shell_variable : batch_variable).find_all(read_text(file)))
    names.insert(match[1]);
  for (const Key& key : keys_) {
    if (names.contains(key.name)) entry->second.insert(key.name);
  }
  return entry->second;
}

}  // namespace pkgbuild::recipe::meta
