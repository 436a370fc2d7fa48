#pragma once

#include "pkgbuild/recipe/render.hpp"
#include "pkgbuild/variant/config.hpp"

/// What the front ends share. Each makes jobs from its own format; `render` then adds the target's requirements,
/// reads `settings`, and orders each job's outputs.
namespace pkgbuild::recipe {

/// The variant configuration of one render. From weakest to strongest: `defaults`, the target's default keys,
/// `files` (the front end loads its own, then those of `-m`), `options.variants` and the target's forced keys.
variant::Config configure(const variant::Config& defaults, const std::vector<variant::Config>& files,
                          const RenderOptions& options);

/// Every word of a recipe's text, spelt as a variant key.
variant::KeySet words_as_keys(std::string_view recipe_text);

/// Warns of each key in `files` that the recipe does not mention and that looks like a misspelling of a usual key or
/// of a variable in `recipe_text`.
void warn_of_misspelt_keys(const std::vector<variant::Config>& files, const variant::KeySet& mentioned,
                           std::string_view recipe_text, Reporter& reporter);

/// The caller's environment with the target's variables on top: what a recipe's `environ` or `env` sees.
Environment recipe_environment(const RenderOptions& options);

/// Whether no key that both have differs, so that packages built for them belong together.
bool agree(const variant::Variant& left, const variant::Variant& right);

/// `keys` with the target's hashed keys: the value of `Output::hashed`.
Json with_target_keys(Json keys, const RenderOptions& options);

/// The text of hash_input.json.
std::string hash_input_text(const Json& hashed);
/// Seven hexadecimal digits, without the "h".
std::string hash_of(const Json& hashed);
/// The target's tag, `prefix` (such as "np2py312" or "py"), "h" and the hash unless it is empty, and the number.
std::string default_build_string(const std::optional<variant::Target>& target, std::string_view prefix,
                                 std::string_view hash, std::int64_t build_number);

/// `sources` with the caller's folder in place of the first, and the caller's patches added to it.
std::vector<source::Source> with_local_changes(std::vector<source::Source> sources, const Overrides& overrides);

/// Applies those changes and `overrides.source`, and `overrides.names` to the outputs and to the requirements and pins
/// between them. Front ends apply the version and the build number themselves, since build strings depend on them.
void apply_names_and_source(Job& job, const Overrides& overrides);

/// The match spec that `pin` gives for a package of this version and build string.
std::string pinned_spec(const Pin& pin, std::string_view version, std::string_view build, Format format);

/// What `cdt(package)` gives. `key` looks a variant key up.
std::string cdt_spec(const std::string& package, std::string_view platform,
                     const std::function<std::optional<std::string>(std::string_view)>& key);

/// A boolean or an integer if `text` spells one, and otherwise the text: 3.10 stays a string.
jinja::Value plain_value(const std::string& text);

/// The first `count` parts of a variant's version: "3.12" of "3.12.* *_cpython".
std::string leading_parts(std::string_view version, std::size_t count, std::string_view separator = ".");

/// `format` is "json", "yaml", "yml" or "toml". `origin` names the text in errors.
jinja::Value parse_data(std::string_view text, std::string_view format, const std::string& origin);

/// A script's variables: every key of `variant`, and PY_VER, CONDA_PY, NPY_VER and the like where it has python,
/// numpy, perl, lua or r_base.
Environment variant_variables(const variant::Variant& variant);

}  // namespace pkgbuild::recipe
