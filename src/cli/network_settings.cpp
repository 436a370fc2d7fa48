#include "pkgbuild/cli/network_settings.hpp"

#include <charconv>
#include <cmath>

#include "env/condarc.hpp"
#include "pkgbuild/base/installation.hpp"
#include "pkgbuild/yaml/node.hpp"

namespace pkgbuild::cli {
namespace {

void read_ssl_verify(const yaml::Node& node, net::Settings& settings) {
  const std::optional<bool> verifies = env::conda_boolean(node.text());
  settings.verify_tls = verifies.value_or(true);
  if (verifies) return;
  if (!fs::exists(node.text())) {
    throw InputError(node.where(), fmt::format("ssl_verify names '{}', which does not exist", node.text()),
                     "give true, false or the path of a CA bundle");
  }
  settings.ca_file = node.text();
}

double number_in(const yaml::Node& node) {
  constexpr double largest = 1e6;
  const std::string& text = node.text();
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || std::isnan(value) || value < 0 || value > largest) {
    throw InputError(node.where(), fmt::format("'{}' is not a number from 0 to {}", text, largest));
  }
  return value;
}

void read_conda_settings(const env::Condarc& condarc, net::Settings& settings) {
  const auto seconds = [](const yaml::Node& node) { return std::chrono::duration<double>(number_in(node)); };
  for (const auto& [scheme, proxy] : condarc.map("proxy_servers")) settings.proxies[scheme] = proxy.text_or("");
  if (const auto node = condarc.value("ssl_verify"); !node.is_null()) read_ssl_verify(node, settings);
  if (const auto node = condarc.value("remote_max_retries"); !node.is_null()) {
    settings.retries = static_cast<int>(number_in(node));
  }
  if (const auto node = condarc.value("remote_backoff_factor"); !node.is_null()) {
    settings.back_off = std::chrono::ceil<std::chrono::milliseconds>(seconds(node));
  }
  if (const auto node = condarc.value("remote_connect_timeout_secs"); !node.is_null()) {
    settings.connect_timeout = std::chrono::ceil<std::chrono::seconds>(seconds(node));
  }
  if (const auto node = condarc.value("remote_read_timeout_secs"); !node.is_null()) {
    settings.stall_timeout = std::chrono::ceil<std::chrono::seconds>(seconds(node));
  }
}

net::Settings from_usual_variables(const Environment& environment) {
  const auto either_case = [&](const std::string& name) {
    return value_or(environment, name, value_or(environment, upper(name)));
  };
  net::Settings settings;
  for (const std::string scheme : {"http", "https", "ftp", "all"}) {
    if (const std::string proxy = either_case(scheme + "_proxy"); !proxy.empty()) settings.proxies[scheme] = proxy;
  }
  settings.no_proxy = either_case("no_proxy");
  for (const char* name : {"REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE", "SSL_CERT_DIR"}) {
    if (settings.ca_file.empty()) settings.ca_file = value_or(environment, name);
  }
  // An administrator adds the site's own roots to the system's bundle. The archive carries one for a system without
  // any.
  for (const fs::path bundle : Strings{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                                       "/etc/ssl/ca-bundle.pem", data_folder() / "cacert.pem"}) {
    if (settings.ca_file.empty() && fs::exists(bundle)) settings.ca_file = bundle;
  }
  return settings;
}

}  // namespace

net::Settings network_settings(const Context& context) {
  net::Settings settings = from_usual_variables(context.environment);
  env::Condarc condarc(context.environment);
  condarc.add_files(env::condarc_files(context.environment, context.home()));
  condarc.add_variables("CONDA_");
  read_conda_settings(condarc, settings);
  return settings;
}

channel::Access destination_access(const Context& context) {
  return {.environment = context.environment,
          .network = network_settings(context),
          .home = context.home(),
          .config_folder = context.config_folder()};
}

}  // namespace pkgbuild::cli
