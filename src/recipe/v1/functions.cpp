#include "functions.hpp"

#include "../front_end.hpp"
#include "pkgbuild/source/git.hpp"
#include "pkgbuild/spec/record.hpp"
#include "pkgbuild/spec/version.hpp"
#include "requirements.hpp"

namespace pkgbuild::recipe::v1 {
namespace {

using jinja::Arguments;
using jinja::Dict;
using jinja::Value;

Value pin_function(const std::string& kind) {
  return Value::function([kind](const Arguments& call) -> Value {
    for (const auto& [old_name, name] : {std::pair("min_pin", "lower_bound"), std::pair("max_pin", "upper_bound")}) {
      if (call.find(call.positional.size(), old_name) == nullptr) continue;
      throw InputError(fmt::format("'{}' belongs to meta.yaml", old_name), fmt::format("write {}", name));
    }
    call.allow_only({"name", "lower_bound", "upper_bound", "exact", "build"});
    const auto name = call.required(0, "name").string();
    if (call.get(3, "exact", false).truthy()) {
      if (call.find(4, "build") != nullptr) throw InputError("an exact pin takes no 'build'");
      return Dict{{kind, Dict{{"name", name}, {"exact", true}}}};
    }
    return Dict{{kind, Dict{{"name", name},
                            {"lower_bound", call.get(1, "lower_bound", "x.x.x.x.x.x")},
                            {"upper_bound", call.get(2, "upper_bound", "x")},
                            {"build", call.get(4, "build")}}}};
  });
}

Value match(const Arguments& call) {
  const auto& value = call.required(0, "value");
  if (value.is_undefined() || value.is_none()) return true;
  auto version = split(value.str(), ' ').front();
  version.erase(version.find_last_not_of(".*") + 1);
  return spec::version_matches(replace_all(call.required(1, "spec").str(), " ", ""), version);
}

Value platform_test(const Strings& systems) {
  return Value::function([systems](const Arguments& call) -> Value {
    return contains(systems, split(call.required(0, "platform").string(), '-').front());
  });
}

Value env_object(const Environment& environment) {
  const auto get = [environment](const Arguments& call) -> Value {
    call.allow_only({"name", "default"});
    const auto& name = call.required(0, "name").string();
    if (environment.contains(name)) return environment.at(name);
    if (const auto* fallback = call.find(1, "default")) return *fallback;
    throw InputError(fmt::format("the environment variable {} is not set", name), "set it, or add default=...");
  };
  const auto exists = [environment](const Arguments& call) -> Value {
    return environment.contains(call.required(0, "name").string());
  };
  return Dict{{"get", Value::function(get)}, {"exists", Value::function(exists)}};
}

/// Recipes write paths from their own folder, or from where their CI runs, which is usually the top of the repository.
fs::path find_from(const fs::path& folder, const fs::path& path) {
  std::error_code unusable;
  if (fs::exists(folder / path, unusable)) return folder / path;
  if (fs::exists(path, unusable)) return fs::absolute(path);
  const auto checkout = source::checkout_around(folder);
  return checkout && fs::exists(checkout->top / path, unusable) ? checkout->top / path : folder / path;
}

Value git_object(const fs::path& folder, const source::FetchOptions& options, Reporter& reporter) {
  const auto commit_of = [&options, &reporter](const std::string& url, const std::string& revision) {
    const auto head = revision.empty() ? source::head_of(url) : std::nullopt;
    return head ? *head : source::resolve({.url = url, .revision = revision}, options, reporter);
  };
  const auto url_of = [folder](const Arguments& call) {
    const auto& url = call.required(0, "repository").string();
    for (const fs::path& place : {find_from(folder, url), fs::current_path() / url}) {
      const auto checkout = fs::is_directory(place) ? source::checkout_around(place) : std::nullopt;
      if (checkout) return checkout->top.string();
    }
    return url;
  };
  // A checkout's newest tag is the nearest to its HEAD; a server's is the highest.
  const auto latest_tag = [&options, &reporter](const std::string& url) {
    const auto head = source::head_of(url);
    const auto nearest = head ? source::describe_commit(*head) : std::nullopt;
    const auto tags = nearest ? Strings{nearest->tag} : source::list_tags(url, options, reporter);
    if (tags.empty()) throw InputError("the repository has no tags");
    return tags.front();
  };
  return Dict{
      {"head_rev", Value::function([=](const Arguments& call) -> Value { return commit_of(url_of(call), "").hash; })},
      {"latest_tag", Value::function([=](const Arguments& call) -> Value { return latest_tag(url_of(call)); })},
      {"latest_tag_rev", Value::function([=](const Arguments& call) -> Value {
         return commit_of(url_of(call), latest_tag(url_of(call))).hash;
       })}};
}

Value load_from_file(const fs::path& file) {
  const auto text = read_text(file);
  const auto type = lower(file.extension().string());
  return contains({".yaml", ".yml", ".json", ".toml"}, type) ? parse_data(text, type.substr(1), file.string())
                                                             : Value(text);
}

std::string default_compiler(const std::string& language, std::string_view platform) {
  if (language == "fortran") return "gfortran";
  if (language != "c" && language != "cxx") return language;
  if (platform.starts_with("win")) return "vs2017";
  if (platform.starts_with("emscripten")) return "emscripten";
  if (platform.starts_with("osx")) return language == "c" ? "clang" : "clangxx";
  return language == "c" ? "gcc" : "gxx";
}

/// `kind` is "compiler" or "stdlib".
std::string toolchain_package(const std::string& language, std::string_view kind, Scope& scope) {
  const auto& platform = scope.session().options.target_platform;
  const auto key = fmt::format("{}_{}", language, kind);
  const auto name = scope.read_variant(key);
  const auto version = scope.read_variant(key + "_version");
  scope.read_variant("CONDA_BUILD_SYSROOT");
  if (!name && kind == "stdlib") {
    throw InputError(fmt::format("stdlib('{}') needs the variant key {}", language, key),
                     "add it to variants.yaml, or build with --cpu, --cuda or --rocm");
  }
  const auto package = fmt::format("{}_{}", name.value_or(default_compiler(language, platform)), platform);
  return version ? spec_with_variant(package, *version) : package;
}

Value split_filter(const Arguments& call) {
  const auto text = call.required(0, "value").str();
  const auto separator = call.get(1, "separator");
  if (separator.is_none()) return words(text);
  if (separator.string().empty()) throw InputError("the separator is empty");
  Strings parts;
  std::size_t start = 0;
  for (auto cuts = call.get(2, "maxsplit", -1).integer(); cuts != 0; --cuts) {
    const auto end = text.find(separator.string(), start);
    if (end == std::string::npos) break;
    parts.push_back(text.substr(start, end - start));
    start = end + separator.string().size();
  }
  parts.push_back(text.substr(start));
  return parts;
}

}  // namespace

variant::Names global_names(const fs::path& folder, const RenderOptions& options, Reporter& reporter) {
  const auto& platform = options.target_platform;
  auto names = variant::platform_names(platform, options.build_platform);
  for (const char* known : {"linux-aarch64", "linux-ppc64le", "linux-s390x", "osx-64", "osx-arm64", "win-arm64"}) {
    names[replace_all(known, "-", "")] = platform == known;
  }
  names["x86"] = platform.ends_with("-32");
  names["host_platform"] = platform;
  names["is_linux"] = platform_test({"linux"});
  names["is_osx"] = platform_test({"osx"});
  names["is_win"] = names["is_windows"] = platform_test({"win"});
  names["is_unix"] = platform_test({"linux", "osx", "freebsd", "emscripten"});
  names["pin_subpackage"] = pin_function("pin_subpackage");
  names["pin_compatible"] = pin_function("pin_compatible");
  names["match"] = Value::function(match);
  names["env"] = env_object(recipe_environment(options));
  names["git"] = git_object(folder, options.fetch, reporter);
  names["load_from_file"] = Value::function(
      [folder](const Arguments& call) { return load_from_file(find_from(folder, call.required(0, "path").string())); });
  return names;
}

std::optional<Value> variant_function(std::string_view name, Scope& scope) {
  if (name != "compiler" && name != "stdlib" && name != "cdt") return std::nullopt;
  return Value::function([kind = std::string(name), &scope](const Arguments& call) -> Value {
    const auto& argument = call.required(0, kind == "cdt" ? "package" : "language").string();
    if (kind != "cdt") return toolchain_package(argument, kind, scope);
    return cdt_spec(argument, scope.session().options.target_platform, std::bind_front(&Scope::read_variant, &scope));
  });
}

const std::map<std::string, jinja::Function, std::less<>>& filters() {
  static const std::map<std::string, jinja::Function, std::less<>> table = {
      {"version_to_buildstring",
       [](const Arguments& call) -> Value { return leading_parts(call.required(0, "value").str(), 2, ""); }},
      {"bool", [](const Arguments& call) -> Value { return call.required(0, "value").truthy(); }},
      {"split", split_filter}};
  return table;
}

}  // namespace pkgbuild::recipe::v1
