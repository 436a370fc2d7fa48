#include "api.hpp"

#include <algorithm>
#include <set>

#include "../../refusal.hpp"
#include "pkgbuild/net/url.hpp"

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

std::optional<Api::Pages> Api::get_pages(const std::string& path) {
  for (Pages pages;;) {
    const net::Response response =
        send_retrying(request("GET", fmt::format("{}?per_page=100&page={}", path, ++pages.count)), {404});
    if (!response.ok()) return std::nullopt;
    const Json some = json_reply(response);
    if (!some.is_array()) throw Failure(response.request + ": the reply is no list");
    pages.items.insert(pages.items.end(), some.array().begin(), some.array().end());
    if (some.array().empty() || !value_or(response.headers, "link").contains(R"(rel="next")")) return pages;
  }
}

/// An item that is deleted between two requests pulls another onto a page that was already read. So several pages count
/// only if a second reading still has all of their items.
std::optional<Json::Array> Api::get_all(const std::string& path) {
  std::optional<Pages> pages;
  const auto ids = [&] {
    std::set<std::int64_t> found;
    for (const Json& item : pages->items) found.insert(item["id"].integer_or(0));
    return found;
  };
  retrying([&] {
    pages = get_pages(path);
    if (!pages || pages->count == 1) return;
    const std::set<std::int64_t> before = ids();
    pages = get_pages(path);
    if (pages && !std::ranges::includes(ids(), before))
      throw net::TransientError(
          fmt::format("another publisher is deleting from {}{}", net::printable_url(url()), path));
  });
  return pages ? std::optional(std::move(pages->items)) : std::nullopt;
}

}  // namespace pkgbuild::channel::github
