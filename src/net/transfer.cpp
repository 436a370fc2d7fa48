#include "transfer.hpp"

#include <curl/curl.h>

#include <algorithm>
#include <array>

#include "pkgbuild/base/clock.hpp"
#include "pkgbuild/base/installation.hpp"
#include "pkgbuild/base/interrupt.hpp"
#include "pkgbuild/net/url.hpp"

namespace pkgbuild::net {
namespace {

constexpr long buffer_size = 512L * 1024;

bool is_transient(CURLcode code) {
  constexpr std::array transient{CURLE_COULDNT_RESOLVE_PROXY,
                                 CURLE_COULDNT_RESOLVE_HOST,
                                 CURLE_COULDNT_CONNECT,
                                 CURLE_WEIRD_SERVER_REPLY,
                                 CURLE_HTTP2,
                                 CURLE_HTTP2_STREAM,
                                 CURLE_PARTIAL_FILE,
                                 CURLE_OPERATION_TIMEDOUT,
                                 CURLE_SSL_CONNECT_ERROR,
                                 CURLE_GOT_NOTHING,
                                 CURLE_SEND_ERROR,
                                 CURLE_RECV_ERROR,
                                 CURLE_SEND_FAIL_REWIND};
  return std::ranges::contains(transient, code);
}

std::string proxy_for(const Url& url, const Settings& settings) {
  for (const std::string& key : {url.scheme + "://" + url.host, url.scheme, std::string("all")}) {
    if (const auto found = settings.proxies.find(key); found != settings.proxies.end()) return found->second;
  }
  return {};
}

/// Sets a handle up for one request, and holds what its callbacks need.
class Transfer {
 public:
  Transfer(CURL* handle, const Request& request) : handle_(handle), request_(request) {
    response_.request = fmt::format("{} {}", request.method, printable_url(request.url));
  }
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer() {
    curl_easy_reset(handle_);
    curl_slist_free_all(headers_);
    curl_mime_free(form_);
  }

  Response run(const Settings& settings) {
    set_connection(settings);
    set_callbacks();
    set_body();
    set_headers();
    const CURLcode code = curl_easy_perform(handle_);
    if (exception_) std::rethrow_exception(exception_);
    // A server may refuse an upload and hang up while it is still being sent. Its reason matters more than the cut.
    const bool refused = response_.status >= 400 && response_.status < 500 && code == CURLE_SEND_ERROR;
    if (code != CURLE_OK && !refused) fail(code);
    start_body();
    return std::move(response_);
  }

 private:
  template <class Value>
  void set(CURLoption option, Value value) {
    const CURLcode code = curl_easy_setopt(handle_, option, value);
    if (code != CURLE_OK) fail(code);
  }

  [[noreturn]] void fail(CURLcode code) const {
    const std::string message =
        fmt::format("{}: {}", response_.request, error_[0] != '\0' ? error_.data() : curl_easy_strerror(code));
    if (is_transient(code)) throw TransientError(message);
    if (code == CURLE_PEER_FAILED_VERIFICATION) {
      throw Failure(message, "if the server has a private CA, name its file in SSL_CERT_FILE or .condarc's ssl_verify");
    }
    throw Failure(message);
  }

  void set_connection(const Settings& settings) {
    const Url url = Url::parse(request_.url);
    is_http_ = url.scheme.starts_with("http");
    set(CURLOPT_ERRORBUFFER, error_.data());
    set(CURLOPT_URL, request_.url.c_str());
    set(CURLOPT_PROTOCOLS_STR, "http,https,ftp,ftps,file");
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_USERAGENT, fmt::format("pkgbuild/{}", version()).c_str());
    set(CURLOPT_TCP_KEEPALIVE, 1L);
    set(CURLOPT_BUFFERSIZE, buffer_size);
    set(CURLOPT_UPLOAD_BUFFERSIZE, buffer_size);
    set(CURLOPT_CONNECTTIMEOUT, static_cast<long>(settings.connect_timeout.count()));
    set(CURLOPT_LOW_SPEED_LIMIT, 1L);
    set(CURLOPT_LOW_SPEED_TIME, static_cast<long>(settings.stall_timeout.count()));
    // Set even when empty, or libcurl would read the environment.
    set(CURLOPT_PROXY, proxy_for(url, settings).c_str());
    set(CURLOPT_NOPROXY, settings.no_proxy.c_str());
    set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    set(CURLOPT_SSL_VERIFYPEER, settings.verify_tls ? 1L : 0L);
    set(CURLOPT_SSL_VERIFYHOST, settings.verify_tls ? 2L : 0L);
    if (!settings.ca_file.empty()) {
      const bool is_folder = fs::is_directory(settings.ca_file);
      set(is_folder ? CURLOPT_CAPATH : CURLOPT_CAINFO, settings.ca_file.c_str());
      set(is_folder ? CURLOPT_PROXY_CAPATH : CURLOPT_PROXY_CAINFO, settings.ca_file.c_str());
    }
  }

  static void add_header(curl_slist*& headers, const std::string& name, const std::string& value) {
    if (value.find_first_of(std::string_view("\r\n\0", 3)) != std::string::npos) {
      throw InputError(fmt::format("the value for the {} header holds a line break", name));
    }
    headers = curl_slist_append(headers, fmt::format("{}: {}", name, value).c_str());
  }

  void set_headers() {
    const Credentials& credentials = request_.credentials;
    for (const auto& [name, value] : request_.headers) add_header(headers_, name, value);
    for (const auto& [name, value] : credentials.headers) add_header(headers_, name, value);
    set(CURLOPT_HTTPHEADER, headers_);
    if (!credentials.user.empty()) {
      set(CURLOPT_USERNAME, credentials.user.c_str());
      set(CURLOPT_PASSWORD, credentials.password.c_str());
    }
    if (!credentials.s3_region.empty()) {
      set(CURLOPT_AWS_SIGV4, fmt::format("aws:amz:{}:s3", credentials.s3_region).c_str());
    }
  }

  void set_body() {
    if (const auto* text = std::get_if<std::string>(&request_.body)) {
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(text->size()));
      set(CURLOPT_POSTFIELDS, text->data());
    } else if (const auto* range = std::get_if<FileRange>(&request_.body)) {
      file_ = File::open_to_read(range->path);
      set(CURLOPT_UPLOAD, 1L);
      set(CURLOPT_INFILESIZE_LARGE, static_cast<curl_off_t>(range->size));
      set(CURLOPT_READFUNCTION, on_read);
      set(CURLOPT_SEEKFUNCTION, on_seek);
    } else if (const auto* form = std::get_if<Form>(&request_.body)) {
      set_form(*form);
    }
    if (request_.method == "HEAD") set(CURLOPT_NOBODY, 1L);
    if (is_http_) set(CURLOPT_CUSTOMREQUEST, request_.method.c_str());
  }

  void set_form(const Form& form) {
    form_ = curl_mime_init(handle_);
    for (const auto& [name, value] : form.fields) {
      curl_mimepart* part = curl_mime_addpart(form_);
      curl_mime_name(part, name.c_str());
      curl_mime_data(part, value.data(), value.size());
    }
    curl_mimepart* part = curl_mime_addpart(form_);
    curl_mime_name(part, form.file_field.c_str());
    if (curl_mime_filedata(part, form.file.c_str()) != CURLE_OK) throw_errno("read", form.file);
    curl_mime_filename(part, form.file_name.c_str());
    curl_mime_type(part, "application/octet-stream");
    curl_slist* part_headers = nullptr;
    for (const auto& [name, value] : form.file_headers) add_header(part_headers, name, value);
    curl_mime_headers(part, part_headers, 1);
    set(CURLOPT_MIMEPOST, form_);
  }

  void set_callbacks() {
    for (const CURLoption option :
         {CURLOPT_HEADERDATA, CURLOPT_WRITEDATA, CURLOPT_XFERINFODATA, CURLOPT_READDATA, CURLOPT_SEEKDATA}) {
      set(option, this);
    }
    set(CURLOPT_HEADERFUNCTION, on_header);
    set(CURLOPT_WRITEFUNCTION, on_body);
    set(CURLOPT_XFERINFOFUNCTION, on_progress);
    set(CURLOPT_NOPROGRESS, 0L);
  }

  void take_header(std::string_view line) {
    if (!is_http_) return;
    if (line.starts_with("HTTP/")) {
      Strings parts = split(line, ' ');
      if (parts.size() < 2) return;
      response_.status = static_cast<int>(parse_integer(parts[1]).value_or(0));
      response_.reason = join({parts.begin() + 2, parts.end()}, " ");
      response_.headers.clear();
    } else if (const std::size_t colon = line.find(':'); colon != std::string_view::npos) {
      response_.headers[lower(line.substr(0, colon))] = trim(line.substr(colon + 1));
    }
  }

  void start_body() {
    if (!is_http_) response_.status = 200;
    if (!sink_ && request_.receiver && response_.ok()) sink_ = request_.receiver(response_);
  }

  void take_body(std::string_view bytes) {
    start_body();
    if (sink_) {
      sink_(bytes);
    } else if (response_.body.size() + bytes.size() <= max_response_size) {
      response_.body += bytes;
    } else {
      throw Failure(fmt::format("{}: the reply is larger than {}", response_.request, human_size(max_response_size)));
    }
  }

  /// An exception must not pass through libcurl, so it is kept until libcurl returns.
  static bool guarded(void* transfer, const std::function<void(Transfer&)>& work) {
    auto& self = *static_cast<Transfer*>(transfer);
    try {
      work(self);
      return true;
    } catch (...) {
      self.exception_ = std::current_exception();
      return false;
    }
  }

  static std::size_t on_header(char* data, std::size_t /*one*/, std::size_t size, void* transfer) {
    return guarded(transfer, [&](Transfer& self) { self.take_header(trim({data, size})); }) ? size : 0;
  }

  static std::size_t on_body(char* data, std::size_t /*one*/, std::size_t size, void* transfer) {
    return guarded(transfer, [&](Transfer& self) { self.take_body({data, size}); }) ? size : 0;
  }

  static std::size_t on_read(char* buffer, std::size_t /*one*/, std::size_t size, void* transfer) {
    std::size_t count = CURL_READFUNC_ABORT;
    guarded(transfer, [&](Transfer& self) {
      const auto& range = std::get<FileRange>(self.request_.body);
      const std::size_t wanted = std::min<std::uint64_t>(size, range.size - self.position_);
      count = self.file_.read_at(range.offset + self.position_, wanted).copy(buffer, wanted);
      self.position_ += count;
    });
    return count;
  }

  static int on_seek(void* transfer, curl_off_t offset, int /*from_the_start*/) {
    static_cast<Transfer*>(transfer)->position_ = static_cast<std::uint64_t>(offset);
    return CURL_SEEKFUNC_OK;
  }

  static int on_progress(void* transfer, curl_off_t to_get, curl_off_t got, curl_off_t to_send, curl_off_t sent) {
    const bool go_on = guarded(transfer, [&](Transfer& self) {
      check_interrupt();
      if (!self.request_.progress) return;
      const bool sending = !std::holds_alternative<std::monostate>(self.request_.body);
      self.request_.progress(static_cast<std::uint64_t>(sending ? sent : got),
                             static_cast<std::uint64_t>(sending ? to_send : to_get));
    });
    return go_on ? 0 : 1;
  }

  CURL* handle_;
  const Request& request_;
  Response response_;
  bool is_http_ = true;
  curl_slist* headers_ = nullptr;
  curl_mime* form_ = nullptr;
  File file_;
  std::uint64_t position_ = 0;
  Sink sink_;
  std::exception_ptr exception_;
  std::array<char, CURL_ERROR_SIZE> error_{};
};

}  // namespace

std::shared_ptr<void> new_handle() {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  CURL* handle = started == CURLE_OK ? curl_easy_init() : nullptr;
  if (handle == nullptr) throw Failure("cannot start libcurl");
  return {handle, curl_easy_cleanup};
}

Response transfer(void* handle, const Request& request, const Settings& settings) {
  return Transfer(handle, request).run(settings);
}

std::optional<std::chrono::seconds> parse_retry_after(const std::string& value) {
  constexpr std::int64_t one_year = std::int64_t{365} * 24 * 3600;
  std::optional<std::int64_t> seconds = parse_integer(value);
  if (!seconds) {
    const std::time_t time = curl_getdate(value.c_str(), nullptr);
    if (time < 0) return std::nullopt;
    seconds = time - now();
  }
  return std::chrono::seconds(std::clamp<std::int64_t>(*seconds, 0, one_year));
}

}  // namespace pkgbuild::net
