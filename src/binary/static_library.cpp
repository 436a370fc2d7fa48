#include "static_library.hpp"

namespace pkgbuild::binary {
namespace {

constexpr std::string_view archive_magic = "!<arch>\n";
constexpr std::uint64_t member_header_size = 60;

}  // namespace

bool is_static_library(std::string_view bytes) {
  return bytes.starts_with(archive_magic);
}

std::vector<Member> read_members(const Bytes& archive) {
  std::vector<Member> members;
  Bytes long_names("", archive.origin());
  for (std::uint64_t offset = archive_magic.size(); offset < archive.size();) {
    const std::string_view header = archive.slice(offset, member_header_size, "a member's header").view();
    const auto size = parse_integer(trim(header.substr(48, 10)));
    if (!size || !header.ends_with("`\n")) archive.fail("a member's header is malformed");
    const Bytes contents = archive.slice(offset + member_header_size, static_cast<std::uint64_t>(*size), "a member");
    offset += member_header_size + contents.size() + contents.size() % 2;

    std::string_view name = trim(header.substr(0, 16));
    if (name == "//") long_names = contents;
    if (name.starts_with('/')) {
      const auto position = parse_integer(name.substr(1));
      if (!position) continue;
      name = long_names.from(static_cast<std::uint64_t>(*position), "a member's name").view();
    }
    name = name.substr(0, name.find_first_of(std::string_view("\n\0", 2)));
    members.push_back({.name = trim(name, "/"), .bytes = contents.view()});
  }
  return members;
}

}  // namespace pkgbuild::binary
