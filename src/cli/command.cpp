#include "pkgbuild/cli/command.hpp"

#include <pwd.h>
#include <unistd.h>

#include <cstdio>

namespace pkgbuild::cli {
namespace {

fs::path user_folder(const Context& context, const char* own_variable, const char* xdg_variable,
                     const char* below_home) {
  if (const std::string own = value_or(context.environment, own_variable); !own.empty()) {
    return fs::absolute(own).lexically_normal();
  }
  const fs::path xdg = value_or(context.environment, xdg_variable);
  return (xdg.is_absolute() ? xdg : context.home() / below_home) / "pkgbuild";
}

std::size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; });
}

}  // namespace

fs::path Context::home() const {
  if (const std::string home = value_or(environment, "HOME"); !home.empty()) return fs::absolute(home);
  const passwd* account = getpwuid(geteuid());
  if (account == nullptr) throw InputError("this user has no home folder", "set HOME");
  return account->pw_dir;
}

fs::path Context::cache_folder() const {
  return user_folder(*this, "PKGBUILD_CACHE_DIR", "XDG_CACHE_HOME", ".cache");
}

fs::path Context::config_folder() const {
  return user_folder(*this, "PKGBUILD_CONFIG_DIR", "XDG_CONFIG_HOME", ".config");
}

void Context::print(std::string_view line) const {
  reporter.progress("", 0, 0);
  const bool written = std::fwrite(line.data(), 1, line.size(), stdout) == line.size() &&
                       std::fputc('\n', stdout) != EOF && std::fflush(stdout) == 0;
  // A reader such as `head` may leave early; that is no fault of ours.
  if (!written && errno != EPIPE) throw_errno("write to", "standard output");
}

void Context::print_json(const Json& value) const {
  print(value.dump(2));
}

void Context::print_table(const std::vector<Strings>& rows) const {
  std::vector<std::size_t> widths;
  for (const Strings& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t at = 0; at < row.size(); ++at) widths[at] = std::max(widths[at], width_of(row[at]));
  }
  for (const Strings& row : rows) {
    std::string line;
    for (std::size_t at = 0; at < row.size(); ++at)
      line += row[at] + std::string(widths[at] - width_of(row[at]) + 2, ' ');
    print(line.erase(line.find_last_not_of(' ') + 1));
  }
}

}  // namespace pkgbuild::cli
