#include "pkgbuild/cache/remote.hpp"

#include "pkgbuild/base/escape.hpp"
#include "pkgbuild/net/url.hpp"
#include "remote_request.hpp"

namespace pkgbuild::cache {
namespace {

void set_place(RemoteStorage& storage, const std::string& address) {
  if (address.starts_with("file:/")) {
    storage.folder = url_decode(net::Url::parse(address).path);
  } else if (address.starts_with("http://") || address.starts_with("https://")) {
    const net::Url url = net::Url::parse(address);
    storage.url = url.origin() + url.path + (url.path.ends_with('/') ? "" : "/");
    storage.credentials.user = url.user;
    storage.credentials.password = url.password;
  } else {
    throw InputError("it is no file:, http:, https: or s3: URL");
  }
}

}  // namespace

net::Settings impatient(net::Settings settings) {
  settings.connect_timeout = std::chrono::seconds(5);
  settings.stall_timeout = std::chrono::seconds(30);
  return settings;
}

std::optional<std::string> ask_storage(net::Client& client, const RemoteStorage& storage, const std::string& path,
                                       net::Request request) {
  request.url = storage.url + path;
  request.credentials = storage.credentials;
  if (request.method == "PUT") request.headers["Content-Type"] = "application/octet-stream";
  if (!storage.credentials.s3_region.empty()) request.headers["x-amz-content-sha256"] = "UNSIGNED-PAYLOAD";
  net::Response response = client.send(request);
  if (response.ok()) return std::move(response.body);
  // S3 denies that a key is missing to those who may not list the bucket.
  const bool is_missing = response.status == 404
                              ? !response.body.contains("<Code>NoSuchBucket<")
                              : response.status == 403 && response.body.contains("<Code>AccessDenied<");
  if (!is_missing || request.method == "PUT") throw Failure(net::describe(response));
  return std::nullopt;
}

RemoteStorage parse_remote_storage(std::string_view setting) {
  RemoteStorage storage;
  const Strings parts = words(setting, " \t\n|");
  set_place(storage, parts.empty() ? "" : parts.front());
  for (std::size_t index = 1; index < parts.size(); ++index) {
    const std::string_view part = trim(parts[index], "@");
    const std::string_view name = part.substr(0, part.find('='));
    const std::string value = name == part ? "true" : url_decode(part.substr(name.size() + 1));
    if (name == "read-only") {
      storage.read_only = value == "true";
    } else if (name == "layout" && (value == "flat" || value == "subdirs")) {
      storage.flat = value == "flat";
    } else if (name == "bearer-token") {
      storage.credentials.headers["Authorization"] = "Bearer " + value;
    } else {
      throw InputError("pkgbuild knows one storage, with read-only, @bearer-token and @layout=flat or subdirs");
    }
  }
  return storage;
}

}  // namespace pkgbuild::cache
