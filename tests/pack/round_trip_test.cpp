#include <random>

#include "pkgbuild/pack/conda.hpp"
#include "support/testing.hpp"

namespace pkgbuild::pack {
namespace {

/// Each path with its link's target, or its execute bit and contents.
StringMap tree_of(const fs::path& root) {
  StringMap tree;
  for (const std::string& path : list_files(root)) {
    if (fs::is_symlink(root / path)) {
      tree[path] = "link " + fs::read_symlink(root / path).string();
    } else {
      const bool executable = (fs::status(root / path).permissions() & fs::perms::owner_exec) != fs::perms::none;
      tree[path] = (executable ? "program " : "file ") + read_file(root / path);
    }
  }
  return tree;
}

void write_random_tree(const fs::path& root, std::mt19937& random) {
  // Around the lengths at which tar changes how it stores a name, and the sizes of its blocks.
  const Strings names = {
      "a", "info", "a b", "é", "-x", "$(x)'\"%", ".hidden", std::string(99, 'n'), std::string(156, 'n')};
  constexpr std::array<std::size_t, 7> sizes = {0, 1, 511, 512, 513, 10'240, 70'000};
  write_file(root / "info/index.json", "{}");
  for (std::size_t left = random() % 12; left > 0; --left) {
    fs::path path = root;
    for (std::size_t depth = random() % 4; depth > 0; --depth) path /= names[random() % names.size()];
    path /= names[random() % names.size()] + std::to_string(left);
    std::string contents(sizes.at(random() % sizes.size()), '\0');
    for (char& byte : contents) byte = static_cast<char>(random());
    write_file(path, contents, random() % 2 == 0 ? 0700 : 0666);
    if (random() % 3 == 0) fs::create_symlink("../" + names[random() % names.size()], path += ".link");
  }
}

TEST_CASE("whatever the tree, unpacking gives what was packed, and packing that gives the same bytes") {
  for (unsigned seed = 0; seed < 30; ++seed) {
    std::mt19937 random(seed);
    const TemporaryFolder folder;
    write_random_tree(folder / "tree", random);
    const std::string name = seed % 2 == 0 ? "demo-1-0.tar.bz2" : "demo-1-0.conda";
    CAPTURE(seed);
    write_conda_package(folder / "tree", folder / name, {.timestamp = 1'700'000'000});
    archive::extract(folder / name, folder / "unpacked");
    REQUIRE((tree_of(folder / "unpacked") == tree_of(folder / "tree")));
    write_conda_package(folder / "unpacked", folder / "again" / name, {.timestamp = 1'700'000'000, .threads = 1});
    REQUIRE((read_file(folder / "again" / name) == read_file(folder / name)));
  }
}

}  // namespace
}  // namespace pkgbuild::pack
