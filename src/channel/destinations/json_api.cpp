#include "json_api.hpp"

#include <algorithm>

#include "../refusal.hpp"
#include "pkgbuild/base/escape.hpp"

namespace pkgbuild::channel {

JsonApi::JsonApi(std::string url, net::Credentials credentials, std::string credentials_hint,
                 const net::Settings& network, Reporter& reporter)
    : credentials_(std::move(credentials)),
      url_(std::move(url)),
      credentials_hint_(std::move(credentials_hint)),
      reporter_(reporter),
      client_(network, reporter) {}

net::Request JsonApi::request(const std::string& method, const std::string& path, const Json& body) const {
  net::Request result{.method = method, .url = url_ + path, .headers = headers_, .credentials = credentials_};
  if (!body.is_null()) {
    result.headers["Content-Type"] = "application/json";
    result.body = body.dump();
  }
  return result;
}

net::Response JsonApi::send(const net::Request& request, std::initializer_list<int> tolerated) {
  net::Response response = client_.send(request);
  check_rate_limit(response);
  if (!response.ok() && !std::ranges::contains(tolerated, response.status)) throw_refusal(response, credentials_hint_);
  return response;
}

net::Response JsonApi::send_retrying(const net::Request& request, std::initializer_list<int> tolerated) {
  net::Response response;
  retrying([&] { response = send(request, tolerated); });
  return response;
}

std::optional<Json> JsonApi::get(const std::string& path) {
  std::optional<Json> result;
  retrying([&] {
    const net::Response response = send(request("GET", path), {404});
    if (!response.ok()) return;
    if (value_or(response.headers, "link").contains("next")) {
      throw Failure(response.request + ": the reply is only the first of several pages");
    }
    result = json_reply(response);
  });
  return result;
}

bool JsonApi::save(net::Request request, const fs::path& file) {
  bool found = false;
  retrying([&] {
    AtomicFile copy(file);
    request.receiver = [&](const net::Response& /*head*/) -> Sink {
      return [&](std::string_view bytes) { copy.file().write(bytes); };
    };
    found = send(request, {404}).ok();
    if (found) copy.commit(true);
  });
  return found;
}

void JsonApi::retrying(const std::function<void()>& work) {
  net::retrying(client_.settings(), reporter_, work);
}

std::string api_path(const Strings& parts) {
  return "/" + url_encode(join(parts, "/"), "/+!");
}

void read_reply(std::string_view what, const std::function<void()>& read) {
  try {
    read();
  } catch (const InputError& error) {
    throw Failure(fmt::format("the server's {} is malformed: {}", what, error.what()));
  }
}

}  // namespace pkgbuild::channel
