#include "pkgbuild/runner/kinds.hpp"

#include <algorithm>
#include <array>

namespace pkgbuild::runner {
namespace {

#define PKGBUILD_LIST_RUNNER(...) Kind{__VA_ARGS__},
constexpr std::array kinds{PKGBUILD_RUNNERS(PKGBUILD_LIST_RUNNER)};

}  // namespace

Strings runner_choices() {
  Strings names{"auto"};
  for (const Kind& kind : kinds) names.emplace_back(kind.name);
  return names;
}

const Kind* find_kind(std::string_view name) {
  const auto* found = std::ranges::find(kinds, name, &Kind::name);
  return found == kinds.end() ? nullptr : found;
}

std::unique_ptr<Runner> start_fitting_runner(const Request& request) {
  if (!request.image.empty()) return start_docker(request);
  try {
    return start_sandbox(request);
  } catch (const SandboxUnavailable& error) {
    request.reporter.warning(
        {}, fmt::format("{}. Scripts run directly on this machine, without isolation", trim(error.what(), ". \n")));
    return start_host(request);
  }
}

}  // namespace pkgbuild::runner
