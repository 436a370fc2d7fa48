#include "pkgbuild/base/clock.hpp"
#include "pkgbuild/base/lock.hpp"
#include "pkgbuild/base/machine.hpp"
#include "pkgbuild/base/process.hpp"
#include "support/testing.hpp"

namespace pkgbuild::testing {

TEST_CASE("an error shows its source line with a caret") {
  const TemporaryFolder folder;
  write_file(folder / "f", "one\né: two\n");
  const InputError error({.file = folder / "f", .line = 2, .column = 5}, "wrong", "mend it");
  CHECK(describe(error) == (folder / "f").string() + ":2:5: wrong\n    2 | é: two\n      |    ^\n  hint: mend it");
}

TEST_CASE("an unfinished file leaves the old one, and a finished one does not write through a hard link") {
  const TemporaryFolder folder;
  write_file(folder / "file", "old");
  fs::create_hard_link(folder / "file", folder / "link");
  AtomicFile(folder / "file").file().write("half");
  CHECK(list_files(folder.path()) == Strings{"file", "link"});
  CHECK(read_file(folder / "file") == "old");
  write_file(folder / "file", "new");
  CHECK(read_file(folder / "link") == "old");
}

TEST_CASE("a temporary folder clears away abandoned ones, but not those in use") {
  const TemporaryFolder parent;
  const TemporaryFolder in_use(parent.path());
  write_files(parent.path(), {{"pkgbuild-tmp-killed/file", ""}, {"other/file", ""}});
  const TemporaryFolder next(parent.path());
  CHECK(fs::exists(in_use.path()));
  CHECK(list_files(parent.path()) == Strings{"other/file"});
}

TEST_CASE("copying a tree does not follow a link that is in the way") {
  const TemporaryFolder folder;
  write_files(folder.path(), {{"from/sub/file", "new"}, {"outside/file", "old"}, {"to/kept", ""}});
  fs::create_symlink(folder / "outside", folder / "to/sub");
  copy_tree(folder / "from", folder / "to");
  CHECK(read_file(folder / "outside/file") == "old");
  CHECK(list_files(folder / "to") == Strings{"kept", "sub/file"});
}

TEST_CASE("shared locks keep out only an exclusive one") {
  const TemporaryFolder folder;
  {
    const FileLock reader(folder / "lock", FileLock::Mode::shared);
    CHECK(FileLock::try_lock(folder / "lock", FileLock::Mode::shared));
    CHECK_FALSE(FileLock::try_lock(folder / "lock"));
  }
  CHECK(FileLock::try_lock(folder / "lock"));
}

TEST_CASE("a process is fed and drained at once, and may stop reading early") {
  const std::string much(3'000'000, 'x');
  const auto feed = [&](const Sink& sink) { sink(much); };
  CHECK(run({.arguments = {"cat"}, .input = feed}).output.size() == much.size());
  CHECK(run({.arguments = {"sh", "-c", "echo why >&2; exit 3"}, .input = feed}).status == 3);
  CHECK_THAT(message_of<Failure>([] { run({.arguments = {"no-such-program"}}); }), ContainsSubstring("not installed"));
}

TEST_CASE("a time limit ends a process with its children") {
  const auto result = run({.arguments = {"sh", "-c", "sleep 600 & wait"}, .time_limit = std::chrono::milliseconds(50)});
  CHECK(result.timed_out);
  CHECK_FALSE(result.ok());
}

TEST_CASE("the limits of a cgroup and of its ancestors count, in both versions") {
  const Resources machine{.cores = 96, .memory = 1'000'000};
  const TemporaryFolder root;
  write_files(root.path(), {{"a/memory.max", "16000\n"},
                            {"a/b/memory.max", "max\n"},
                            {"a/b/cpu.max", "250000 100000\n"},
                            {"memory/old/memory.limit_in_bytes", "500\n"},
                            {"cpu,cpuacct/old/cpu.cfs_quota_us", "-1\n"}});
  const Resources unified = within_cgroup(machine, "0::/a/b\n", root.path());
  CHECK(unified.cores == 3);
  CHECK(unified.memory == 16000);
  const Resources split = within_cgroup(machine, "4:memory:/old\n3:cpu,cpuacct:/old\n", root.path());
  CHECK(split.cores == 96);
  CHECK(split.memory == 500);
}

}  // namespace pkgbuild::testing
