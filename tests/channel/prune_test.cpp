#include "pkgbuild/channel/prune.hpp"

#include <algorithm>
#include <random>

#include "support/testing.hpp"

namespace pkgbuild::channel {
namespace {

using testing::ContainsSubstring;
using testing::message_of;

constexpr UnixTime day = 86400;
constexpr UnixTime today = 1000 * day;

StoredFile conda(const std::string& name, const std::string& version, const std::string& build = "0",
                 Strings depends = {}) {
  StoredFile file{.record = {.name = name, .version = version, .build = build, .subdir = "linux-64"},
                  .labels = {"main"}};
  file.record.depends = std::move(depends);
  file.record.file_name = file.record.stem() + ".conda";
  file.record.size = 100;
  return file;
}

StoredFile wheel(const std::string& file_name) {
  return {.record = record_of_wheel(file_name), .labels = {"main"}};
}

Strings pruned(std::vector<StoredFile> files, const PruneRules& rules = {.keep = 1}) {
  Strings names;
  for (const StoredFile& file : choose_for_pruning({.files = std::move(files)}, rules, today)) {
    names.push_back(is_wheel(file.record) ? file.record.version : file.record.stem());
  }
  std::ranges::sort(names);
  return names;
}

TEST_CASE("pruning goes by version order, not by text or upload time") {
  StoredFile newest = conda("a", "1.10.dev1");
  StoredFile late_upload = conda("a", "1.9.dev10");
  late_upload.uploaded = today;
  CHECK(pruned({newest, late_upload, conda("a", "1.9.dev9")}, {.keep = 2}) == Strings{"a-1.9.dev9-0"});
  CHECK(pruned({wheel("a-1.0.post1.dev1-py3-none-any.whl"), wheel("a-1.0rc1.dev2-py3-none-any.whl")}) ==
        Strings{"1.0rc1.dev2"});
}

TEST_CASE("a variant that only its hash tells apart keeps its last build, but a changed hash is no new variant") {
  const StoredFile ampere = conda("a", "1.dev1", "cuda126_haaaaaaa_0");
  const StoredFile hopper = conda("a", "1.dev1", "cuda126_hbbbbbbb_0");
  CHECK(pruned({ampere, hopper, conda("a", "1.dev2", "cuda126_haaaaaaa_0")}) == Strings{ampere.record.stem()});
  CHECK(pruned({ampere, hopper, conda("a", "1.dev2", "cuda126_hccccccc_0"), conda("a", "1.dev2", "cuda126_hddddddd_0")})
            .size() == 2);
}

TEST_CASE("a rebuild with a higher build number succeeds the one before") {
  StoredFile rebuild = conda("a", "1.0.dev0", "h1234567_1");
  rebuild.record.build_number = 1;
  CHECK(pruned({conda("a", "1.0.dev0", "habcdef0_0"), rebuild}) == Strings{"a-1.0.dev0-habcdef0_0"});
}

TEST_CASE("releases and pre-releases stay unless the rules say otherwise") {
  const std::vector files{conda("a", "1.0"), conda("a", "1.1rc1"), conda("a", "1.1+dev"), conda("a", "1.2")};
  CHECK(pruned(files).empty());
  CHECK(pruned(files, {.keep = 1, .may_remove = [](const spec::Record&) { return true; }}) ==
        Strings{"a-1.0-0", "a-1.1rc1-0"});
}

TEST_CASE("a night that built only for CPU leaves the last build of each GPU and Python") {
  const std::vector<std::pair<std::string, Strings>> variants{{"cuda126_py311h0123456_0", {}},
                                                              {"cuda118_py311h0123456_0", {}},
                                                              {"cuda126_py312h0123456_0", {}},
                                                              {"py3.11_cuda12.1_cudnn9_0", {}},
                                                              {"rocm72_h0123456_0", {}},
                                                              {"cuda126_sm90_h0123456_0", {}},
                                                              {"h0000001_0", {"cuda-version >=12.6,<13"}},
                                                              {"h0000002_0", {"cuda-version >=12.9,<13"}},
                                                              {"h0000003_0", {"cudatoolkit 11.8.*"}},
                                                              {"h0000004_0", {"python >=3.11,<3.12.0a0"}},
                                                              {"h0000005_0", {"python >=3.12,<3.13.0a0"}},
                                                              {"cpu_py311h0123456_0", {}}};
  std::vector<StoredFile> files;
  for (const auto& [build, depends] : variants) files.push_back(conda("a", "1.0.dev1", build, depends));
  for (std::size_t i = 0; i < variants.size(); ++i) {
    std::vector<StoredFile> with_next_night = files;
    with_next_night.push_back(conda("a", "1.0.dev2", variants[i].first, variants[i].second));
    CHECK(pruned(with_next_night) == Strings{files[i].record.stem()});
  }
}

TEST_CASE("hashes, commits and dates do not make a new variant") {
  CHECK(pruned({conda("a", "1.0.dev1+g1a2b3c4", "cuda126_py311h0123456_g1a2b3c4_20260101_0"),
                conda("a", "1.0.dev2+g9f8e7d6", "cuda126_py311hfedcba9_g9f8e7d6_20260102_0")})
            .size() == 1);
  CHECK(pruned({wheel("a-1.0.dev1+cu126.g1a2b3c4-cp311-cp311-any.whl"),
                wheel("a-1.0.dev2+cu126.g9f8e7d6-cp311-cp311-any.whl")}) == Strings{"1.0.dev1+cu126.g1a2b3c4"});
}

TEST_CASE("wheels are kept by local version and tags, and conda packages by platform and format") {
  CHECK(pruned({wheel("a-1.dev1+rocm7.1-cp311-cp311-any.whl"), wheel("a-1.dev2+rocm7.2-cp311-cp311-any.whl"),
                wheel("a-1.dev3+rocm7.2-cp312-cp312-any.whl"), wheel("a-1.dev4+cpu-cp312-cp312-any.whl")})
            .empty());
  StoredFile arm = conda("a", "1.dev1");
  arm.record.subdir = "linux-aarch64";
  StoredFile old_format = conda("a", "1.dev2");
  old_format.record.file_name = "a-1.dev2-0.tar.bz2";
  CHECK(pruned({arm, old_format, conda("a", "1.dev3")}).empty());
}

TEST_CASE("what a kept package pins stays, through any number of steps") {
  CHECK(pruned({conda("app", "1.0", "0", {"lib ==1.dev1"}), conda("lib", "1.dev1", "0", {"base 1.dev2 0"}),
                conda("lib", "1.dev2", "0", {"base 1.dev1 0"}), conda("lib", "1.dev3", "0", {"base >=1.dev1"}),
                conda("base", "1.dev1"), conda("base", "1.dev2"), conda("base", "1.dev3")}) ==
        Strings{"base-1.dev1-0", "lib-1.dev2-0"});
}

TEST_CASE("a range keeps its newest match in each variant") {
  CHECK(pruned({conda("app", "1.0", "0", {"lib <1.dev3"}), conda("lib", "1.dev1", "cpu_0"),
                conda("lib", "1.dev1", "cuda126_0"), conda("lib", "1.dev2", "cuda126_0"),
                conda("lib", "1.dev3", "cuda126_0")}) == Strings{"lib-1.dev1-cuda126_0"});
}

TEST_CASE("a package under another label or another name still pins") {
  StoredFile app = conda("app", "1.0", "0", {"lib ==1.dev1"});
  app.labels = {"stable"};
  CHECK(pruned({app, conda("lib", "1.dev1"), conda("lib", "1.dev2")}, {.keep = 1, .names = {"lib"}}).empty());
}

TEST_CASE("a size limit takes the oldest uploads, and goes on past pinned ones") {
  std::vector files{conda("app", "1.0", "0", {"lib ==1.dev1"})};
  for (int night = 1; night <= 5; ++night) {
    files.push_back(conda("lib", fmt::format("1.dev{}", night)));
    files.back().uploaded = night * day;
  }
  CHECK(pruned(files, {.max_size = 600}).empty());
  CHECK(pruned(files, {.max_size = 450}) == Strings{"lib-1.dev2-0", "lib-1.dev3-0"});
  CHECK(pruned(files, {.keep = 3, .max_size = 0}) == Strings{"lib-1.dev2-0"});
}

TEST_CASE("of only old files the newest stays") {
  CHECK(pruned({conda("a", "1.dev1"), conda("a", "1.dev2")}, {.older_than = std::chrono::seconds(day)}) ==
        Strings{"a-1.dev1-0"});
}

TEST_CASE("an incomplete or malformed listing is refused") {
  const std::vector files{conda("a", "1.dev1"), conda("a", "1.dev2")};
  CHECK_THAT(message_of<Failure>([&] { choose_for_pruning({files, {"b.conda: cut short"}}, {.keep = 1}, today); }),
             ContainsSubstring("b.conda"));
  CHECK_THAT(message_of<Failure>([&] { pruned({files[0], files[1], conda("a", "1..dev ?")}); }),
             ContainsSubstring("malformed"));
}

TEST_CASE("whatever the listing, each variant and each pin survives, and pruning again removes nothing") {
  std::mt19937 random(20260301);
  const auto below = [&](unsigned limit) { return static_cast<unsigned>(random() % limit); };
  for (int round = 0; round < 60; ++round) {
    std::vector<StoredFile> files;
    for (const std::string build : {"cpu_0", "cuda126_0"}) {
      for (unsigned night = 1; night <= 6; ++night) {
        const std::string version = fmt::format(fmt::runtime(below(6) == 0 ? "0.{}" : "1.dev{}"), night);
        if (below(4) == 0) continue;
        files.push_back(conda("lib", version, build));
        if (below(2) == 0) files.push_back(conda("app", version, build, {fmt::format("lib {} {}", version, build)}));
      }
    }
    for (StoredFile& file : files) file.uploaded = today - (below(10) * day);
    std::ranges::shuffle(files, random);
    PruneRules rules{.keep = 1 + below(3)};
    if (below(2) == 0) rules.older_than = std::chrono::seconds(below(8) * day);
    if (below(2) == 0) rules.max_size = below(1500);

    const Strings gone = pruned(files, rules);
    std::vector<StoredFile> kept = files;
    std::erase_if(kept, [&](const StoredFile& file) { return contains(gone, file.record.stem()); });
    CAPTURE(round, gone);
    for (const StoredFile& file : files) {
      const spec::Record& record = file.record;
      const auto is_kept = [&](const std::function<bool(const spec::Record&)>& fits) {
        return std::ranges::any_of(kept, fits, &StoredFile::record);
      };
      CHECK(is_kept([&](const auto& other) { return other.name == record.name && other.build == record.build; }));
      if (contains(gone, record.stem())) {
        CHECK(record.version.contains("dev"));
      } else if (!record.depends.empty()) {
        CHECK(is_kept([&](const auto& other) { return spec::matches(record.depends[0], other); }));
      }
    }
    CHECK(pruned(kept, rules).empty());
  }
}

}  // namespace
}  // namespace pkgbuild::channel
