#include "pkgbuild/cache/store.hpp"

#include "pkgbuild/base/machine.hpp"
#include "pkgbuild/cache/upkeep.hpp"
#include "support/testing.hpp"

namespace pkgbuild::testing {
namespace {

cache::Entry kilobyte_entry(const cache::Store& store, const std::string& name) {
  return store.obtain(cache::Key(name),
                      [](const fs::path& folder) { write_file(folder / "file", std::string(1000, 'x')); });
}

}  // namespace

TEST_CASE("a key tells its fields apart, and explains how two differ") {
  CHECK(cache::Key("k").add("ab", "c").digest() != cache::Key("k").add("a", "bc").digest());
  CHECK(cache::differences({{"cuda", "12.6"}, {"old", ""}}, {{"cuda", "13.0"}, {"new", ""}}) ==
        Strings{"cuda changed from 12.6 to 13.0", "new is new", "old is gone"});
}

TEST_CASE("an entry is made once however many want it, and not at all if making it fails") {
  const TemporaryFolder root;
  const cache::Store store(root.path(), "things");
  const cache::Key key("k");
  CHECK_THROWS_AS(store.obtain(key, [](const fs::path&) { throw Failure("no"); }), Failure);
  CHECK_FALSE(store.find(key));

  std::atomic<int> made = 0;
  parallel_for(8, [&](std::size_t) { std::ignore = store.obtain(key, [&](const fs::path&) { ++made; }); }, 8);
  CHECK(made == 1);
}

TEST_CASE("trimming removes the oldest entries, but none in use and nothing foreign") {
  const TemporaryFolder root;
  cache::mark_in_use(root.path());
  const cache::Store store(root.path(), "things");
  const cache::Entry held = kilobyte_entry(store, "held");
  const fs::path old = kilobyte_entry(store, "old").folder.parent_path();
  kilobyte_entry(store, "recent");
  write_file(root / "photos/2020/cat", "");
  fs::last_write_time(old, fs::last_write_time(old) - std::chrono::hours(1));

  CHECK(cache::trim(root.path(), 2500) >= 1000);
  CHECK_FALSE(store.find(cache::Key("old")));
  CHECK(store.find(cache::Key("recent")));
  cache::trim(root.path(), 0);
  CHECK_FALSE(store.find(cache::Key("recent")));
  CHECK(fs::exists(held.folder / "file"));
  CHECK(fs::exists(root / "photos/2020/cat"));
}

}  // namespace pkgbuild::testing
