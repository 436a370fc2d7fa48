#include "api.hpp"

#include <algorithm>

#include "../../refusal.hpp"

namespace pkgbuild::channel::github {
namespace {

std::string repository_url(const std::string& repository, const Opening& opening) {
  const std::string server = opening.setting("api_url", {"GITHUB_API_URL"});
  return fmt::format("{}/repos/{}", server.empty() ? "https://api.github.com" : base_url(server), repository);
}

}  // namespace

Api::Api(const std::string& repository, const Opening& opening)
    : JsonApi(repository_url(repository, opening), {},
              "GH_TOKEN or GITHUB_TOKEN, and that it may write the repository's contents", opening.access.network,
              opening.reporter) {
  headers_ = {{"Accept", "application/vnd.github+json"}, {"X-GitHub-Api-Version", "2022-11-28"}};
  const std::string token = opening.token({"GH_TOKEN", "GITHUB_TOKEN"});
  if (!token.empty()) credentials_.headers["Authorization"] = "Bearer " + token;
}

/// GitHub tells of its rate limit with 403, which otherwise means a lack of rights.
void Api::check_rate_limit(const net::Response& response) const {
  constexpr std::int64_t advised = 60;
  if (response.status != 403) return;
  const auto number = [&](std::string_view header) { return parse_integer(value_or(response.headers, header)); };
  std::optional<std::int64_t> seconds = number("retry-after");
  if (!seconds && number("x-ratelimit-remaining") == 0) seconds = number("x-ratelimit-reset").value_or(0) - now();
  if (!seconds && response.body.contains("rate limit")) seconds = advised;
  if (!seconds) return;
  throw net::TransientError(net::describe(response),
                            std::chrono::seconds(std::clamp<std::int64_t>(*seconds, 0, advised * advised)));
}

Json::Array Api::get_all(const std::string& path) {
  Json::Array items;
  for (int page = 1;; ++page) {
    const net::Response response =
        send_retrying(request("GET", fmt::format("{}?per_page=100&page={}", path, page)), {404});
    if (!response.ok())
      throw Failure(net::describe(response), "check the repository's name, and that the token may read it");
    const Json some = json_reply(response);
    if (!some.is_array()) throw Failure(response.request + ": the reply is no list");
    items.insert(items.end(), some.array().begin(), some.array().end());
    if (some.array().empty() || !value_or(response.headers, "link").contains(R"(rel="next")")) return items;
  }
}

}  // namespace pkgbuild::channel::github
