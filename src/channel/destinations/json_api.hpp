#pragma once

#include "pkgbuild/base/json.hpp"
#include "pkgbuild/net/http.hpp"

namespace pkgbuild::channel {

/// A server that speaks JSON. A path starts with a slash, and is encoded.
class JsonApi {
 public:
  /// `credentials_hint` tells users where the credentials come from.
  JsonApi(std::string url, net::Credentials credentials, std::string credentials_hint, const net::Settings& network,
          Reporter& reporter);
  JsonApi(const JsonApi&) = delete;
  JsonApi& operator=(const JsonApi&) = delete;
  virtual ~JsonApi() = default;

  [[nodiscard]] const std::string& url() const { return url_; }
  [[nodiscard]] net::Request request(const std::string& method, const std::string& path, const Json& body = {}) const;

  /// One try. Throws unless the status is a success or among `tolerated`.
  net::Response send(const net::Request& request, std::initializer_list<int> tolerated = {});
  net::Response send_retrying(const net::Request& request, std::initializer_list<int> tolerated = {});
  /// With retries. Nothing for 404.
  std::optional<Json> get(const std::string& path);
  /// With retries. Saves the reply to `request` as `file`, which appears whole or not at all. False for 404.
  bool save(net::Request request, const fs::path& file);
  void retrying(const std::function<void()>& work);

 protected:
  /// For a server with its own way to say "later": throws net::TransientError for such a reply.
  virtual void check_rate_limit(const net::Response& /*response*/) const {}

  /// Of every request.
  StringMap headers_{{"Accept", "application/json"}};
  net::Credentials credentials_;

 private:
  std::string url_;
  std::string credentials_hint_;
  Reporter& reporter_;
  net::Client client_;
};

/// "/a/b%20c" for {"a", "b c"}. A slash stays, and so do a version's + and !, as with anaconda-client.
std::string api_path(const Strings& parts);

/// Calls `read`, and turns its complaint about the JSON into a Failure: the fault is the server's, not the user's.
void read_reply(std::string_view what, const std::function<void()>& read);

}  // namespace pkgbuild::channel
