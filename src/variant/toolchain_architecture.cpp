#include "pkgbuild/variant/toolchain_architecture.hpp"

#include <algorithm>
#include <tuple>

#include "pkgbuild/base/regex.hpp"

namespace pkgbuild::variant {
namespace {

Strings parse_one(const std::string& word, const Location& where) {
  static const Regex nvidia(R"((sm_?|compute_)?([1-9]\d?)\.?(\d)([af]?)(\+ptx|-real|-virtual)?)");
  const std::string name = lower(word);
  if (is_amd_architecture(name)) return {name};
  const auto match = nvidia.full_match(name);
  if (!match) {
    throw InputError(where, fmt::format("'{}' is not a GPU architecture", word),
                     "write it like 8.0, 9.0+PTX, sm_90a, compute_90 or gfx90a");
  }
  const std::string number = (*match)[2] + (*match)[3] + (*match)[4];
  if ((*match)[1] == "compute_" || (*match)[5] == "-virtual") return {"compute_" + number};
  if ((*match)[5] == "+ptx") return {"sm_" + number, "compute_" + number};
  return {"sm_" + number};
}

}  // namespace

std::optional<CudaArchitecture> cuda_architecture(std::string_view name) {
  const bool ptx = name.starts_with("compute_");
  if (!ptx && !name.starts_with("sm_")) return std::nullopt;
  name.remove_prefix(name.find('_') + 1);
  const std::size_t digits = name.size() - (name.ends_with('a') || name.ends_with('f') ? 1 : 0);
  const auto number = parse_integer(name.substr(0, digits));
  if (!number) return std::nullopt;
  return CudaArchitecture{.ptx = ptx, .number = static_cast<int>(*number), .suffix = std::string(name.substr(digits))};
}

std::string to_string(const CudaArchitecture& architecture) {
  return fmt::format("{}_{}{}", architecture.ptx ? "compute" : "sm", architecture.number, architecture.suffix);
}

bool is_amd_architecture(std::string_view name) {
  static const Regex amd(R"(gfx(\d{1,2}[0-9a-f]{2}|\d{1,2}(-\d)?-generic)(:(xnack|sramecc)[+-])*)");
  return amd.full_match(name).has_value();
}

std::string_view amd_processor(std::string_view name) {
  return name.substr(0, name.find(':'));
}

Strings parse_architectures(std::string_view list, const Location& where) {
  Strings names;
  for (const std::string& word : words(list, ";, \t\n")) append(names, parse_one(word, where));
  sort_architectures(names);
  return names;
}

void sort_architectures(Strings& names) {
  std::ranges::sort(names, {}, [](const std::string& name) {
    const auto cuda = cuda_architecture(name);
    return std::tuple(!cuda, cuda, amd_processor(name).size(), std::string_view(name));
  });
  names.erase(std::ranges::unique(names).begin(), names.end());
}

}  // namespace pkgbuild::variant
