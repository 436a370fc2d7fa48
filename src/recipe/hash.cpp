// The hash of a package's variant, and the default build string around it.
#include "front_end.hpp"
#include "pkgbuild/base/digest.hpp"

namespace pkgbuild::recipe {

Json with_target_keys(Json keys, const RenderOptions& options) {
  if (!options.target) return keys;
  for (const auto& [key, value] : variant::hashed_keys(*options.target)) keys.set(key, value);
  return keys;
}

std::string hash_input_text(const Json& hashed) {
  Strings members;
  for (const auto& [key, value] : hashed.object()) members.push_back(Json(key).dump() + ": " + value.dump());
  return "{" + join(members, ", ") + "}";
}

std::string hash_of(const Json& hashed) {
  constexpr std::size_t digits = 7;
  return digest(hash_input_text(hashed), Algorithm::sha1).substr(0, digits);
}

std::string default_build_string(const std::optional<variant::Target>& target, std::string_view prefix,
                                 std::string_view hash, std::int64_t build_number) {
  Strings parts = {target ? variant::build_tag(target->toolchain) : "",
                   fmt::format("{}{}{}", prefix, hash.empty() ? "" : "h", hash), std::to_string(build_number)};
  std::erase(parts, "");
  return join(parts, "_");
}

}  // namespace pkgbuild::recipe
