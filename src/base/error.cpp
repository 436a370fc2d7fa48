#include "pkgbuild/base/error.hpp"

#include <cerrno>
#include <system_error>

#include "pkgbuild/base/escape.hpp"
#include "pkgbuild/base/files.hpp"

namespace pkgbuild {
namespace {

/// Those of the file up to the place's own. Empty if it has no such line.
Strings lines_through(const Location& where) {
  std::error_code ignored;
  if (where.line <= 0 || !fs::is_regular_file(where.file, ignored)) return {};
  try {
    Strings all = lines(read_text(where.file));
    all.resize(std::cmp_greater(where.line, all.size()) ? 0 : where.line);
    return all;
  } catch (const Error&) {
    return {};
  }
}

/// Text pasted from a web page has no-break spaces, which nobody can see. YAML may stumble over one a line later.
std::string no_break_space_note(const Strings& read) {
  for (std::size_t number = read.size(); number > 0 && number + 1 >= read.size(); --number) {
    if (read[number - 1].contains("\u00A0")) return fmt::format("\n  note: line {} has a no-break space", number);
  }
  return {};
}

std::string excerpt(const Location& where) {
  constexpr std::size_t widest = 200;
  const Strings read = lines_through(where);
  const std::string line = read.empty() ? "" : replace_all(read.back(), "\t", " ");
  if (line.size() > widest || trim(line).empty()) return {};
  const bool has_column = where.column > 0 && std::cmp_less_equal(where.column, line.size());
  const std::size_t offset = has_column ? where.column - 1 : line.find_first_not_of(' ');
  const auto starts_character = [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; };
  const auto width = std::ranges::count_if(line.substr(0, offset), starts_character);
  return fmt::format("\n{:>5} | {}\n      | {}^{}", where.line, line, std::string(width, ' '),
                     no_break_space_note(read));
}

}  // namespace

std::string to_string(const Location& where) {
  if (where.line <= 0) return where.file;
  if (where.column <= 0) return fmt::format("{}:{}", where.file, where.line);
  return fmt::format("{}:{}:{}", where.file, where.line, where.column);
}

Error::Error(const std::string& message, std::string hint) : Error(Location{}, message, std::move(hint)) {}

Error::Error(Location where, const std::string& message, std::string hint)
    : std::runtime_error(message), where_(std::move(where)), hint_(std::move(hint)) {}

void throw_errno(std::string_view action, const fs::path& path) {
  const int cause = errno;
  throw Failure(fmt::format("cannot {} {}: {}", action, path.string(), std::generic_category().message(cause)));
}

std::string describe(const Location& where, std::string_view message, std::string_view hint) {
  std::string text = where.file.empty() ? "" : to_string(where) + ": ";
  text += message;
  text += excerpt(where);
  if (!hint.empty()) text += fmt::format("\n  hint: {}", hint);
  return redact(text);
}

std::string describe(const std::exception& error) {
  if (const auto* ours = dynamic_cast<const Error*>(&error)) return describe(ours->where(), ours->what(), ours->hint());
  if (const auto* files = dynamic_cast<const fs::filesystem_error*>(&error); files && !files->path1().empty()) {
    const std::string other = files->path2().empty() ? "" : " and " + files->path2().string();
    return fmt::format("{}{}: {}", files->path1().string(), other, files->code().message());
  }
  return redact(error.what());
}

}  // namespace pkgbuild
