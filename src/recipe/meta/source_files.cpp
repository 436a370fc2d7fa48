#include "source_files.hpp"

#include <algorithm>

#include "base/encoding.hpp"
#include "pkgbuild/base/installation.hpp"
#include "pkgbuild/base/regex.hpp"
#include "sources.hpp"

namespace pkgbuild::recipe::meta {
namespace {

using jinja::Arguments;
using jinja::Value;

bool is_missing_folder(const source::Source& source) {
  const auto* local = std::get_if<source::PathSource>(&source.origin);
  return local != nullptr && !fs::exists(local->path);
}

/// Python's match object: `match.group(1)`, `match["name"]`, `match.groups()` and `match.groupdict()`.
Value match_object(const Regex::Match& match) {
  jinja::List groups;
  for (const auto& group : match.groups) groups.push_back(group ? Value(*group) : Value());
  jinja::Dict named;
  for (const auto& [name, number] : match.names) named.emplace_back(name, groups.at(number));
  const Value by_key = named;
  for (std::size_t number = 0; number < groups.size(); ++number) by_key.set(number, groups[number]);

  Value object = by_key.dict();
  object.set("group", Value::function([by_key](const Arguments& call) {
               const Value* found = by_key.find(call.get(0, "group", 0));
               if (found == nullptr) throw InputError("the pattern has no such group");
               return *found;
             }));
  groups.erase(groups.begin());
  object.set("groups", Value::function([groups](const Arguments&) { return Value::tuple(groups); }));
  object.set("groupdict", Value::function([named](const Arguments&) { return Value(named); }));
  return object;
}

Value load_text_data(const Arguments& call) {
  return parse_data(call.required(0, "string").string(), call.required(1, "fmt").string(), "load_str_data");
}

bool from_recipe_folder(const Arguments& call, std::size_t position) {
  return call.get(position, "from_recipe_dir", false).truthy();
}

}  // namespace

SourceFiles::SourceFiles(fs::path recipe_folder, std::vector<source::Source> sources, const RenderOptions& options,
                         Reporter& reporter)
    : recipe_folder_(std::move(recipe_folder)),
      has_missing_folder_(std::ranges::any_of(sources, is_missing_folder)),
      preview_(std::move(sources), options.fetch, reporter),
      options_(options),
      reporter_(reporter) {}

const Environment& SourceFiles::git_variables() {
  if (git_variables_) return *git_variables_;
  try {
    return git_variables_.emplace(has_missing_folder_ ? Environment{} : preview_.git_variables());
  } catch (const Failure& failure) {
    if (!options_.fetch.offline) throw;
    reporter_.warning(failure.where(), fmt::format("the GIT_* variables are unset: {}", failure.what()));
    return git_variables_.emplace();
  }
}

std::optional<Value> SourceFiles::function(std::string_view name) {
  if (name == "load_file_regex") return Value::function(std::bind_front(&SourceFiles::search, this));
  if (name == "load_file_data") return Value::function(std::bind_front(&SourceFiles::load_data, this));
  if (name == "load_str_data") return Value::function(load_text_data);
  if (name == "load_setup_py_data" || name == "load_setuptools") {
    return Value::function(std::bind_front(&SourceFiles::load_setup, this));
  }
  return std::nullopt;
}

const std::string& SourceFiles::read(const std::string& file, bool from_recipe_folder) {
  const bool is_local = from_recipe_folder || file.starts_with('/') || file.starts_with("${RECIPE_DIR}");
  const fs::path path = is_local ? recipe_path(file, recipe_folder_) : fs::path(replace_all(file, "${SRC_DIR}/", ""));
  if (const auto known = texts_.find(path); known != texts_.end()) return known->second;
  const std::optional<std::string> text = is_local ? read_text(path) : preview_.read(path);
  if (!text) {
    throw InputError(fmt::format("the sources have no file {}", path.string()),
                     "pass from_recipe_dir=True for a path that starts at the recipe's folder");
  }
  return texts_[path] = is_local ? *text : text_or_bytes(*text);
}

Value SourceFiles::search(const Arguments& call) {
  call.allow_only({"load_file", "regex_pattern", "from_recipe_dir", "recipe_dir"});
  const std::string& file = call.required(0, "load_file").string();
  const auto match = Regex(call.required(1, "regex_pattern").string()).search(read(file, from_recipe_folder(call, 2)));
  return match ? match_object(*match) : Value::missing("the match of load_file_regex in " + file);
}

Value SourceFiles::load_data(const Arguments& call) {
  call.allow_only({"filename", "fmt", "from_recipe_dir", "recipe_dir"});
  const std::string& file = call.required(0, "filename").string();
  const Value format = call.get(1, "fmt");
  return parse_data(read(file, from_recipe_folder(call, 2)),
                    format.is_none() ? file.substr(file.rfind('.') + 1) : format.string(), file);
}

Value SourceFiles::load_setup(const Arguments& call) {
  call.allow_only({"setup_file", "from_recipe_dir", "recipe_dir"});
  const std::string name = call.get(0, "setup_file", "setup.py").string();
  const bool is_local = from_recipe_folder(call, 1);
  // Reading it first gives the message for a missing file.
  read(name, is_local);
  const fs::path file = recipe_path(name, is_local ? recipe_folder_ : preview_.folder());
  if (!setups_.contains(file)) {
    if (!options_.run_python) throw InputError("load_setup_py_data cannot run Python here");
    const std::string program = fmt::format("{}\nmain({})\n", read_text(data_folder() / "share" / "load_setup_py.py"),
                                            Json(file.filename().string()).dump());
    setups_[file] = Json::parse(options_.run_python(program, file.parent_path()), file.string());
  }
  return Value::from_json(setups_.at(file));
}

}  // namespace pkgbuild::recipe::meta
