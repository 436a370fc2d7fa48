#include "key.hpp"

#include "base/reflect.hpp"
#include "pkgbuild/base/digest.hpp"
#include "pkgbuild/base/regex.hpp"
#include "pkgbuild/env/repository.hpp"

namespace pkgbuild::build {
namespace {

using Mask = std::function<std::string(std::string)>;

/// Gives each package a field, so that a miss can name it, and takes it out of the solution.
void move_packages(cache::Key& key, const std::string& step, recipe::Solution& solution, const Mask& mask) {
  for (const auto& [role, packages] :
       {std::pair{"build", &solution.build}, {"host", &solution.host}, {"run", &solution.run}}) {
    for (auto& [record, exports] : *packages) {
      // A package without a file is a sibling, which the rest of the spec describes.
      const std::string release = fmt::format("{} {}", record.version, record.build);
      if (env::local_file(record)) record.url = "file:";
      const std::string contents = digest(fmt::format("{} {} {} {} {} {}", record.url, record.sha256, record.md5,
                                                      record.depends, record.constrains, record.timestamp));
      key.add(fmt::format("{} {} package {}", step, role, record.name),
              record.url.empty() ? mask(release) : fmt::format("{} {:.16}", release, contents));
    }
    packages->clear();
  }
}

/// Keys are stored and shown, so only single values stand in them as they are. A rendered recipe may hold a password.
void add_member(cache::Key& key, const std::string& name, const Json& value, const Mask& mask) {
  const std::string label = replace_all(name, "_", " ");
  const bool is_single = !value.is_array() && !value.is_object();
  key.add(label, is_single ? std::string(trim(value.dump(), "\"")) : digest(mask(value.dump())));
}

cache::Key key_of(BuildSpec spec, const Mask& mask) {
  cache::Key key("result 2");
  for (std::size_t index = 0; index < spec.before_shared.size(); ++index)
    move_packages(key, fmt::format("earlier step {}", index + 1), spec.before_shared[index], mask);
  move_packages(key, "shared step", spec.shared, mask);
  for (std::size_t index = 0; index < spec.outputs.size(); ++index) {
    const std::string& name = spec.job.outputs.at(index).name;
    const bool is_unique = std::ranges::count(spec.job.outputs, name, &recipe::Output::name) == 1;
    move_packages(key, is_unique ? name : fmt::format("{} ({})", name, index + 1), spec.outputs[index].solution, mask);
  }
  for (const PipPackage& package : std::exchange(spec.pip_packages, {}))
    key.add("pip package " + package.file_name, package.sha256.empty() ? digest(package.requirement) : package.sha256);
  key.add("variable", std::exchange(spec.variables, {}));
  spec.job.sources.clear();

  Json rest = encode(spec, Paths::omitted);
  rest.set("toolchain", rest["job"]["target"]);
  rest.member("job").erase("target");
  for (const char* emptied : {"pip_packages", "variables"}) rest.erase(emptied);
  const StringMap labels{{"job", "rendered recipe"}, {"outputs", "package metadata"}};
  for (const auto& [name, value] : rest["packing"].object()) add_member(key, name, value, mask);
  rest.erase("packing");
  for (const auto& [name, value] : rest.object()) add_member(key, value_or(labels, name, name), value, mask);
  return key;
}

}  // namespace

cache::Key result_key(const BuildSpec& spec) {
  return key_of(spec, std::identity());
}

cache::Key unstamped_key(std::span<const BuildSpec> specs, const std::optional<std::string>& commit) {
  static const Regex stamp(R"(dev\d{14})");
  static const Regex hash("[0-9a-f]{7}");
  Strings following;
  if (commit && !commit->empty()) following.push_back(*commit);
  for (const BuildSpec& spec : specs) {
    for (const auto& [output, resolved] : std::views::zip(spec.job.outputs, spec.outputs)) {
      // An exact pin on a sibling puts the stamp into the hash.
      if (!stamp.search(resolved.metadata.hash_input + output.hashed.dump())) continue;
      for (const auto& match : hash.find_all(fmt::format("{} {}", output.build_string, resolved.metadata.hash)))
        following.push_back(match[0]);
    }
  }
  const Mask mask = [&](std::string text) {
    for (const std::string& each : following) text = replace_all(text, each, "*");
    return stamp.replace(text, "dev");
  };

  cache::Key key("cell 1");
  for (std::size_t index = 0; index < specs.size(); ++index) {
    BuildSpec spec = specs[index];
    spec.earlier_jobs.clear();
    // The rendered files repeat the rest, and quote a hash only on the nights when it looks like a number.
    for (auto [output, resolved] : std::views::zip(spec.job.outputs, spec.outputs)) {
      output.recipe_files.clear();
      resolved.metadata.recipe_files.clear();
    }
    if (commit) {
      spec.timestamp = 0;
      std::erase_if(spec.sources, [](const auto& part) {
        return part.first.starts_with("1 ") && !part.first.starts_with("1 patch") && part.first != "1 layout";
      });
    }
    key.add(fmt::format("job {}", index + 1), key_of(std::move(spec), mask).fields());
  }
  return key;
}

cache::Key verdict_key(const std::string& result, const std::vector<Artifact>& artifacts, Gpu gpu) {
  cache::Key key("verdict 1");
  // The build's key stands for the tests, which a wheel does not carry, and for where they run.
  key.add("build", result).add("gpu", std::to_string(std::to_underlying(gpu)));
  for (const Artifact& artifact : artifacts) key.add("package " + artifact.file.filename().string(), artifact.sha256);
  return key;
}

}  // namespace pkgbuild::build
