#include "pkgbuild/base/escape.hpp"

#include <openssl/evp.h>

#include <algorithm>
#include <charconv>

#include "pkgbuild/base/error.hpp"
#include "pkgbuild/base/regex.hpp"

namespace pkgbuild {
namespace {

bool is_plain(char c, std::string_view others) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || others.contains(c);
}

std::optional<char> hex_byte(std::string_view digits) {
  unsigned char value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, 16);
  if (digits.size() != 2 || error != std::errc{} || end != digits.end()) return std::nullopt;
  return static_cast<char>(value);
}

}  // namespace

std::string shell_quote(std::string_view word) {
  if (!word.empty() && std::ranges::all_of(word, [](char c) { return is_plain(c, "_-+=.,/:@"); })) {
    return std::string(word);
  }
  return "'" + replace_all(word, "'", R"('\'')") + "'";
}

std::string shell_join(const Strings& arguments) {
  Strings quoted;
  for (const std::string& argument : arguments) quoted.push_back(shell_quote(argument));
  return join(quoted, " ");
}

std::string html_escape(std::string_view text) {
  std::string result(text);
  for (const auto& [from, to] :
       {std::pair{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}}) {
    result = replace_all(result, from, to);
  }
  return result;
}

std::string url_encode(std::string_view text, std::string_view keep) {
  std::string result;
  for (const char c : text) {
    if (is_plain(c, "-._~") || keep.contains(c)) {
      result += c;
    } else {
      result += fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
  }
  return result;
}

std::string url_decode(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const auto byte = text.front() == '%' ? hex_byte(text.substr(1, 2)) : std::nullopt;
    result += byte.value_or(text.front());
    text.remove_prefix(byte ? 3 : 1);
  }
  return result;
}

std::string to_hex(std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string hex;
  for (const unsigned char byte : bytes) hex += {digits[byte >> 4U], digits[byte & 15U]};
  return hex;
}

std::string from_hex(std::string_view hex) {
  std::string bytes;
  for (std::size_t at = 0; at < hex.size(); at += 2) {
    const auto byte = hex_byte(hex.substr(at, 2));
    if (!byte) throw InputError(fmt::format("'{}' is not hexadecimal", hex));
    bytes += *byte;
  }
  return bytes;
}

std::string to_base64(std::string_view bytes) {
  std::string text(((bytes.size() + 2) / 3 * 4) + 1, '\0');
  text.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                              reinterpret_cast<const unsigned char*>(bytes.data()), static_cast<int>(bytes.size())));
  return text;
}

std::string redact(std::string_view text) {
  if (!text.contains("://")) return std::string(text);
  static const Regex login(R"((?<=://)[^/\s"]*@)");
  static const Regex token(R"(((?:https?|s3)://[^\s'"]*?)/t/[\w.~*-]+(?=/))");
  return token.replace(login.replace(text, ""), "$1");
}

}  // namespace pkgbuild
