#include "variant_key.hpp"

#include <set>

#include "pkgbuild/base/regex.hpp"
#include "selection.hpp"

namespace pkgbuild::channel {
namespace {

/// What is left of a build string or local version without the parts that change from night to night: the variant
/// hash, commits, dates, a leading count of commits and a trailing build number.
std::string lasting_part(const std::string& text) {
  static const Regex changing(R"(h[0-9a-f]{7}(?![0-9a-z])|(?<![0-9a-z])(git|g|d)?[0-9a-f]{7,}(?![0-9a-z]))"
                              R"(|^\d+(?![0-9a-z])|(?<!cuda|rocm)_\d+$)");
  return join(words(changing.replace(text, " "), " ._"), ".");
}

/// "python >=3.11,<3.12.0a0" gives "python 3.11". Many recipes name their variant nowhere else.
std::set<std::string> defining_dependencies(const spec::Record& record) {
  static const std::set<std::string> defining{
      "__cuda",     "__hip",   "cuda-cudart",  "cuda-version", "cudatoolkit", "hip-runtime-amd", "libtorch", "python",
      "python_abi", "pytorch", "pytorch-cuda", "rocm-core",    "torch"};
  static const Regex release(R"([ =<>~(]\s*(\d+(?:\.\d+)?))");
  std::set<std::string> found;
  for (const Strings* list : {&record.depends, &record.constrains}) {
    for (const std::string& dependency : *list) {
      const std::string name = dependency_name(record, dependency);
      if (is_wheel(record) && name.starts_with("nvidia-")) found.insert(name);
      if (!defining.contains(name)) continue;
      const auto version = release.search(dependency);
      found.insert(name + " " + (version ? (*version)[1] : ""));
    }
  }
  return found;
}

}  // namespace

std::string variant_key(const spec::Record& record) {
  const std::size_t plus = record.version.find('+');
  return fmt::format("{}|{}|{}|{}|{}|{}", comparable_name(record, record.name), record.subdir,
                     fs::path(record.file_name).extension().string(),
                     is_wheel(record) ? record.build : lasting_part(record.build),
                     plus == std::string::npos ? "" : lasting_part(record.version.substr(plus + 1)),
                     fmt::join(defining_dependencies(record), ","));
}

}  // namespace pkgbuild::channel
