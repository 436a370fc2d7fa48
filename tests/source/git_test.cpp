#include "fixtures.hpp"
#include "pkgbuild/source/preview.hpp"
#include "source/git_command.hpp"

using namespace pkgbuild;
using namespace pkgbuild::source;
using namespace pkgbuild::testing;

namespace {

struct Repository : SourceFixture {
  Repository() {
    git(origin, {"tag", "v1.0"});
    git(origin, {"branch", "old"});
    second = commit(origin, {{"a", "2"}});
  }
  [[nodiscard]] Source at(const std::string& revision, int depth = -1) const {
    return {.origin = GitSource{.url = origin.string(), .revision = revision, .depth = depth}};
  }
  Commit resolved(const std::string& revision) {
    return resolve({.url = origin.string(), .revision = revision}, options, reporter);
  }

  std::string first = commit(origin, {{"a", "1"}, {"docs/b", "1"}});
  std::string second;
};

}  // namespace

TEST_CASE_METHOD(Repository, "a branch, a tag and a commit each give their files") {
  for (const auto& revision : Strings{"old", "origin/old", "v1.0", first, first.substr(0, 8), "main~1"}) {
    CAPTURE(revision);
    CHECK(files_of({at(revision)})["a"] == "1");
  }
  CHECK(files_of({at("")})["a"] == "2");
  CHECK(git(work, {"status", "--porcelain"}).empty());
  CHECK(git(work, {"describe", "--tags"}).starts_with("v1.0-1-g"));
}

TEST_CASE_METHOD(Repository, "a depth limits the history") {
  CHECK(files_of({at("main", 1)})["a"] == "2");
  CHECK(git(work, {"rev-list", "--count", "HEAD"}) == "1");
  CHECK(files_of({at("v1.0", 1)})["a"] == "1");
  CHECK(git(work, {"describe", "--tags"}) == "v1.0");
}

TEST_CASE_METHOD(Repository, "a branch that moves changes the fingerprint but not what was pinned") {
  const auto before = fetch({at("main")}, options, reporter);
  commit(origin, {{"a", "3"}});
  CHECK(fingerprint(at("main")) != before.fingerprint);
  CHECK(files_of(before.pinned)["a"] == "2");
  CHECK(before.commit_time == parse_integer(git(origin, {"log", "-1", "--format=%ct", second})));
}

TEST_CASE_METHOD(Repository, "a deleted branch is not served from the mirror") {
  resolved("old");
  git(origin, {"branch", "-D", "old"});
  CHECK_THAT(message_of([&] { resolved("old"); }), ContainsSubstring("no branch, tag or commit 'old'"));
}

TEST_CASE_METHOD(Repository, "a revision that looks like an option is only a name") {
  CHECK_THAT(message_of([&] { resolved("--all"); }), ContainsSubstring("no branch, tag or commit '--all'"));
}

TEST_CASE_METHOD(Repository, "another commit than the expected one is refused") {
  const Source source{.origin = GitSource{.url = origin.string(), .revision = "v1.0", .expected_commit = second}};
  CHECK_THAT(message_of([&] { files_of({source}); }), ContainsSubstring("the recipe expects " + second));
}

TEST_CASE_METHOD(Repository, "the locks that a killed git left do not stop the next fetch") {
  const auto mirror = resolved("main").repository;
  write_files(mirror, {{"refs/heads/main.lock", ""}, {"packed-refs.lock", ""}});
  const auto third = commit(origin, {{"a", "3"}});
  CHECK(resolved("main").hash == third);
}

TEST_CASE_METHOD(Repository, "submodules are checked out recursively at their recorded commits") {
  commit(folder / "inner", {{"i", "1"}});
  commit(folder / "middle", {{"m", "1"}});
  git(folder / "middle", {"submodule", "add", "../inner", "deep/inner"});
  commit(folder / "middle", {});
  git(origin, {"submodule", "add", "../middle", "third party"});
  commit(origin, {});
  commit(folder / "inner", {{"i", "2"}});
  git(folder.path(), {"clone", "--bare", origin.string(), "bare"});

  GitSource source{.url = (folder / "bare").string()};
  auto files = files_of({{.origin = source}});
  CHECK(files["third party/m"] == "1");
  CHECK(files["third party/deep/inner/i"] == "1");
  CHECK(git(work, {"status", "--porcelain"}).empty());

  source.submodules = false;
  CHECK_FALSE(files_of({{.origin = source}}).contains("third party/m"));
}

TEST_CASE_METHOD(Repository, "the variables are conda-build's") {
  Preview preview({at("main")}, options, reporter);
  const auto hash = second.substr(0, 7);
  CHECK(preview.git_variables() == Environment{{"GIT_BUILD_STR", "1_g" + hash},
                                               {"GIT_DESCRIBE_HASH", "g" + hash},
                                               {"GIT_DESCRIBE_NUMBER", "1"},
                                               {"GIT_DESCRIBE_TAG", "v1.0"},
                                               {"GIT_DESCRIBE_TAG_PEP440", "v1.0.post1+" + hash},
                                               {"GIT_FULL_HASH", second}});
  CHECK(git_variables(origin) == preview.git_variables());
  CHECK(git_variables(origin / "docs").empty());
  CHECK(preview.read("docs/b") == "1");
  CHECK_FALSE(fs::exists(options.cache / "tmp"));
  CHECK_FALSE(preview.read("missing"));
}

TEST_CASE_METHOD(Repository, "a tree's digest follows only the paths asked for") {
  CHECK(tree_digest(resolved(first), {"docs"}) == tree_digest(resolved(second), {"docs"}));
  CHECK(tree_digest(resolved(first), {"a*"}) != tree_digest(resolved(second), {"a*"}));
  CHECK(tree_digest(resolved(first), {}) != tree_digest(resolved(second), {}));
}

TEST_CASE_METHOD(Repository, "tags are listed by version") {
  for (const char* tag : {"v1.10", "v1.9", "v1.10rc1"}) git(origin, {"tag", tag});
  CHECK(list_tags(origin.string(), options, reporter) == Strings{"v1.10", "v1.10rc1", "v1.9", "v1.0"});
}

TEST_CASE_METHOD(SourceFixture, "a remote repository that is not cached is not asked while offline") {
  options.offline = true;
  const Source source{.origin = GitSource{.url = "http://user:secret@127.0.0.1:1/x.git"}};
  const auto message = message_of<Failure>([&] { fingerprint(source); });
  CHECK_THAT(message, ContainsSubstring("is not in the cache") && !ContainsSubstring("secret"));
}

TEST_CASE("git gets a folder of certificates as a folder, and a bundle as a file") {
  const TemporaryFolder folder;
  CHECK(with_network({}, "", {.ca_file = folder.path()}).extra_environment ==
        Environment{{"GIT_SSL_CAPATH", folder.path()}});
  CHECK(with_network({}, "", {.ca_file = folder / "a.pem"}).extra_environment ==
        Environment{{"GIT_SSL_CAINFO", folder / "a.pem"}});
}
