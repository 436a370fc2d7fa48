#pragma once

#include "../json_api.hpp"
#include "../opening.hpp"

namespace pkgbuild::channel::github {

/// GitHub's REST API for one repository. A path starts with a slash, and goes on from /repos/OWNER/REPO.
class Api : public JsonApi {
 public:
  Api(const std::string& repository, const Opening& opening);

  [[nodiscard]] bool has_token() const { return credentials_.headers.contains("Authorization"); }
  /// With retries. The items of every page, of which one may come twice. Nothing for 404.
  std::optional<Json::Array> get_all(const std::string& path);

 protected:
  void check_rate_limit(const net::Response& response) const override;

 private:
  struct Pages {
    Json::Array items;
    int count = 0;
  };
  std::optional<Pages> get_pages(const std::string& path);
};

}  // namespace pkgbuild::channel::github
