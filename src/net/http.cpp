#include "pkgbuild/net/http.hpp"

#include "pkgbuild/base/regex.hpp"
#include "pkgbuild/net/url.hpp"
#include "transfer.hpp"

namespace pkgbuild::net {
namespace {

constexpr int max_redirects = 10;

bool is_transient(int status) {
  return status == 408 || status == 429 || (status >= 500 && status != 501 && status != 505 && status != 507);
}

bool is_redirect(const Response& response) {
  return response.status > 300 && response.status <= 308 && response.headers.contains("location");
}

/// Turns `request` into the one that `response` redirects to.
void follow(Request& request, const Response& response) {
  const std::string target = resolve_url(request.url, response.headers.at("location"));
  const Url url = Url::parse(target);
  const bool same_origin = url.origin() == Url::parse(request.url).origin();
  const bool reads = request.method == "GET" || request.method == "HEAD";
  const bool keeps_method = response.status == 307 || response.status == 308;
  if (url.scheme == "file" || (!reads && !(same_origin && keeps_method))) {
    throw Failure(fmt::format("{}: the server redirects to {}", response.request, printable_url(target)),
                  "if that address is right, use it in place of this one");
  }
  if (!same_origin) request.credentials = {};
  request.url = target;
}

/// Services explain themselves in JSON, in XML, on a page or in plain text.
std::string explanation(const std::string& body) {
  constexpr std::size_t longest_body = 8192;
  constexpr std::size_t longest_explanation = 300;
  static const Regex json_field(
      R"re("(?:error|detail|description|message)"\s*:\s*("(?:[^"\\]|\\["\\/nrt]|\\u00\w\w)*"))re");
  static const Regex xml_message(R"(<Message>([^<]*)</Message>)");
  static const Regex markup(R"((?is)<head>.*?</head>|<[^>]*>|[\x00-\x1f\x7f])");
  std::string text = body.substr(0, longest_body);
  if (const auto fields = json_field.find_all(text); !fields.empty()) {
    text.clear();
    for (const auto& field : fields)
      text += (text.empty() ? "" : ": ") + replace_all(trim(field[1], "\""), "\\\"", "\"");
  } else if (const auto message = xml_message.search(text)) {
    text = (*message)[1];
  }
  return join(words(markup.replace(text, " ")), " ").substr(0, longest_explanation);
}

}  // namespace

Client::Client(Settings settings, Reporter& reporter) : settings_(std::move(settings)), reporter_(reporter) {}

Response Client::send_without_redirects(const Request& request) {
  std::shared_ptr<void> handle;
  if (const std::scoped_lock lock(mutex_); !idle_handles_.empty()) {
    handle = std::move(idle_handles_.back());
    idle_handles_.pop_back();
  }
  if (!handle) handle = new_handle();
  try {
    Response response = transfer(handle.get(), request, settings_);
    if (is_transient(response.status)) {
      const auto retry_after = parse_retry_after(value_or(response.headers, "retry-after"));
      throw TransientError(describe(response), retry_after);
    }
    const std::scoped_lock lock(mutex_);
    idle_handles_.push_back(std::move(handle));
    return response;
  } catch (const TransientError&) {
    const std::scoped_lock lock(mutex_);
    idle_handles_.clear();
    throw;
  }
}

Response Client::send(const Request& request) {
  Request current = request;
  current.url = resolve_url(request.url, "");
  for (int redirects = 0; redirects <= max_redirects; ++redirects) {
    Response response = send_without_redirects(current);
    if (!request.follow_redirects || !is_redirect(response)) return response;
    follow(current, response);
  }
  throw Failure(fmt::format("{} redirects more than {} times", printable_url(request.url), max_redirects));
}

Response Client::send_retrying(const Request& request) {
  Response response;
  retrying(settings_, reporter_, [&] { response = send(request); });
  return response;
}

std::string describe(const Response& response) {
  std::string text(trim(fmt::format("{}: {} {}", response.request, response.status, response.reason)));
  const std::string more = explanation(response.body);
  if (!more.empty() && !text.contains(more)) text += fmt::format(" ({})", more);
  return text;
}

}  // namespace pkgbuild::net
