#include "opening.hpp"

#include "pkgbuild/net/url.hpp"

namespace pkgbuild::channel {

std::string Opening::variable(const Strings& names) const {
  for (const std::string& name : names) {
    std::string value(trim(value_or(access.environment, name)));
    if (!value.empty()) return value;
  }
  return {};
}

std::string Opening::setting(std::string_view key, const Strings& variables) const {
  return settings[key].text_or(variable(variables));
}

std::string Opening::token(const Strings& usual) const {
  const yaml::Node name = settings["token_variable"];
  if (name.is_null()) return variable(usual);
  std::string value = variable({name.text()});
  // The text is left out of the message, in case the token itself was written there.
  if (value.empty()) throw InputError("the variable that the destination's token_variable names is not set");
  return value;
}

fs::path Opening::place(const std::string& name, const fs::path& fallback) const {
  const std::string path = variable({name});
  return path.empty() ? access.home / fallback : fs::path(path);
}

std::string base_url(const std::string& text) {
  if (!text.starts_with("http://") && !text.starts_with("https://")) {
    throw InputError(fmt::format("'{}' is not an http or https URL", net::printable_url(text)));
  }
  const net::Url url = net::Url::parse(text);
  return url.origin() + url.path.substr(0, url.path.find_last_not_of('/') + 1);
}

}  // namespace pkgbuild::channel
