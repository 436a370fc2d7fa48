#include <random>

#include "pkgbuild/base/digest.hpp"
#include "pkgbuild/pack/conda.hpp"
#include "support/testing.hpp"

using namespace pkgbuild;
using namespace pkgbuild::testing;

namespace {

const std::string long_name = "share/" + std::string(200, 'n') + "/déjà vu";

void write_package_folder(const fs::path& root, unsigned mode) {
  std::mt19937 random(static_cast<unsigned>(long_name.size()));
  std::string several_blocks;
  while (several_blocks.size() < 2'000'000) several_blocks += std::to_string(random());
  write_file(root / "info/index.json", "{}", mode);
  write_file(root / "bin/tool", several_blocks, mode | 0100U);
  write_file(root / long_name, "", mode);
  fs::create_symlink(long_name, root / "link");
}

}  // namespace

TEST_CASE("a package reads back, and its bytes depend on neither folder, modes, file times nor threads") {
  const TemporaryFolder folder;
  write_package_folder(folder / "a", 0644);
  write_package_folder(folder / "b", 0600);
  fs::last_write_time(folder / "b/bin/tool", fs::file_time_type::clock::now() - std::chrono::hours(9));
  for (const std::string name : {"demo-1-0.tar.bz2", "demo-1-0.conda"}) {
    CAPTURE(name);
    pack::write_conda_package(folder / "a", folder / "one" / name, {.timestamp = 1'700'000'000, .threads = 1});
    pack::write_conda_package(folder / "b", folder / "many" / name, {.timestamp = 1'700'000'000, .threads = 4});
    CHECK(digest_file(folder / "one" / name) == digest_file(folder / "many" / name));

    const fs::path out = folder / "out" / name;
    archive::extract(folder / "one" / name, out);
    CHECK(list_files(out) == list_files(folder / "a"));
    CHECK(digest_file(out / "bin/tool") == digest_file(folder / "a/bin/tool"));
    CHECK(fs::status(out / "bin/tool").permissions() == static_cast<fs::perms>(0755));
    CHECK(fs::read_symlink(out / "link") == long_name);
    CHECK(archive::read_info(folder / "one" / name, {"info/index.json", "info/absent"}) ==
          StringMap{{"info/index.json", "{}"}});
  }
}

TEST_CASE("a package written into its own folder does not contain the one before") {
  const TemporaryFolder folder;
  write_file(folder / "info/index.json", "{}");
  const fs::path file = folder / "demo-1-0.conda";
  pack::write_conda_package(folder.path(), file, {});
  const std::string first = digest_file(file);
  pack::write_conda_package(folder.path(), file, {});
  CHECK(digest_file(file) == first);
}

TEST_CASE("bad input leaves no package") {
  const TemporaryFolder folder;
  const auto error = [&](const char* name, const pack::Options& options) {
    return message_of([&] { pack::write_conda_package(folder / "in", folder / name, options); });
  };
  write_file(folder / "in/file", "");
  CHECK_THAT(error("a-1-0.conda", {}), ContainsSubstring("has no info/index.json"));
  write_file(folder / "in/info/index.json", "{}");
  CHECK_THAT(error("a-1-0.tar.bz2", {.level = 19}), ContainsSubstring("levels are 1 to 9"));
  CHECK_THAT(error("a-1-0.zip", {}), ContainsSubstring("neither .tar.bz2 nor .conda"));
  CHECK(list_files(folder.path()) == Strings{"in/file", "in/info/index.json"});
}

TEST_CASE("a changed byte in a .conda is noticed with and without unpacking it") {
  const TemporaryFolder folder;
  const fs::path file = folder / "demo-1-0.conda";
  write_package_folder(folder / "in", 0644);
  pack::write_conda_package(folder / "in", file, {.level = 1});
  archive::verify_container(file);
  std::string bytes = read_file(file);
  bytes[bytes.size() / 2] ^= 1;
  write_file(file, bytes);
  CHECK_THAT(message_of([&] { archive::verify_container(file); }), ContainsSubstring("demo-1-0.conda"));
  CHECK_THAT(message_of([&] { archive::verify(file); }), ContainsSubstring("demo-1-0.conda"));
}
