#include "pkgbuild/net/url.hpp"

#include <curl/curl.h>

#include <memory>

#include "pkgbuild/base/error.hpp"
#include "pkgbuild/base/escape.hpp"

namespace pkgbuild::net {
namespace {

class Parser {
 public:
  /// A relative `text` is resolved against the one before.
  void read(const std::string& text) {
    const std::string encoded = url_encode(text, "!#$%&'()*+,/:;=?@[]");
    const CURLUcode code = curl_url_set(handle_.get(), CURLUPART_URL, encoded.c_str(), 0);
    if (code != CURLUE_OK) {
      throw InputError(fmt::format("'{}' is not a URL: {}", printable_url(text), lower(curl_url_strerror(code))));
    }
  }

  [[nodiscard]] std::string get(CURLUPart part, unsigned flags = 0) const {
    char* text = nullptr;
    if (curl_url_get(handle_.get(), part, &text, flags) != CURLUE_OK) return {};
    const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
    return text;
  }

 private:
  std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> handle_{curl_url(), curl_url_cleanup};
};

}  // namespace

Url Url::parse(const std::string& text) {
  Parser parser;
  parser.read(text);
  return {.scheme = parser.get(CURLUPART_SCHEME),
          .user = parser.get(CURLUPART_USER, CURLU_URLDECODE),
          .password = parser.get(CURLUPART_PASSWORD, CURLU_URLDECODE),
          .host = lower(parser.get(CURLUPART_HOST)),
          .port = parser.get(CURLUPART_PORT, CURLU_NO_DEFAULT_PORT),
          .path = parser.get(CURLUPART_PATH)};
}

std::string Url::origin() const {
  return fmt::format("{}://{}{}{}", scheme, host, port.empty() ? "" : ":", port);
}

std::string resolve_url(const std::string& base, const std::string& reference) {
  Parser parser;
  parser.read(base);
  if (!reference.empty()) parser.read(reference);
  return parser.get(CURLUPART_URL);
}

std::string printable_url(std::string_view url) {
  return redact(url.substr(0, url.find('?')));
}

}  // namespace pkgbuild::net
