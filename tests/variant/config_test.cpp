#include "pkgbuild/variant/config.hpp"

#include "support/testing.hpp"

namespace pkgbuild::variant {
namespace {

using testing::ContainsSubstring;
using testing::message_of;

Config file(std::string_view text, const std::string& name = "a.yaml") {
  return config_from_yaml(yaml::parse(text, name));
}

/// Each variant as its values for `keys`, joined by slashes.
Strings rows(const Config& config, const KeySet& used, const Strings& keys) {
  Strings result;
  for (const Variant& variant : expand(config, used)) {
    Strings values;
    for (const std::string& key : keys) values.push_back(variant.at(key));
    result.push_back(join(values, "/"));
  }
  return result;
}

const std::string zipped = "cuda: [None, '11.8', '12.9']\ngcc: [14, 11, 13]\nzip_keys: [[cuda, gcc]]\n";

TEST_CASE("only used keys multiply, and values keep their text") {
  const Config config = combine({file("python: [3.10, 3.11]\nmpi: [a, b]\nzlib: 1.20")});
  CHECK(rows(config, {"python"}, {"python", "mpi", "zlib"}) == Strings{"3.10/a/1.20", "3.11/a/1.20"});
  CHECK(expand(config, {"python", "mpi", "absent"}).size() == 4);
}

TEST_CASE("zipped keys vary together") {
  CHECK(rows(combine({file(zipped)}), {"cuda"}, {"cuda", "gcc"}) == Strings{"None/14", "11.8/11", "12.9/13"});
  CHECK(expand(combine({file("a: [1, 1]\nb: [2, 3]\nzip_keys: [a, b]")}), {"a"}).size() == 1);
}

TEST_CASE("a later file replaces a key, or picks among zipped rows") {
  CHECK(rows(combine({file("a: [1, 2]"), file("a: 3")}), {"a"}, {"a"}) == Strings{"3"});
  CHECK(rows(combine({file(zipped), file("cuda: ['12.9', '11.8']")}), {"cuda"}, {"gcc"}) == Strings{"11", "13"});
  CHECK(rows(combine({file(zipped), file("cuda: '13.0'\ngcc: 15")}), {"cuda"}, {"gcc"}) == Strings{"15"});
}

TEST_CASE("a plain Python version picks the row that spells it with a build string") {
  const Config base = file("python: [3.11.* *_cpython, 3.12.* *_cpython]\nnumpy: [1, 2]\nzip_keys: [python, numpy]");
  CHECK(rows(combine({base, config_from_values({{"python", {"3.12"}}})}), {"python"}, {"python", "numpy"}) ==
        Strings{"3.12.* *_cpython/2"});
}

TEST_CASE("zipped lists of unequal length are refused with each key, length and file") {
  const TemporaryFolder folder;
  write_file(folder / "b.yaml", "cuda:\n  - 12.9\n  - 13.0  # [win]\ngcc: [13, 14]\nzip_keys: [cuda, gcc]\n");
  Reporter silent;
  const Config config = load_config(folder / "b.yaml", selector_names("linux-64", "linux-64", {}), silent);
  CHECK_THAT(message_of([&] { combine({config}); }),
             ContainsSubstring("`cuda` has 1 value") && ContainsSubstring("`gcc` has 2 values") &&
                 ContainsSubstring("b.yaml:1") && ContainsSubstring("b.yaml:4"));
  CHECK_THAT(message_of([&] { combine({file(zipped), file("cuda: '10.2'", "c.yaml")}); }),
             ContainsSubstring("c.yaml") && ContainsSubstring("a.yaml"));
}

TEST_CASE("a forced value keeps its own row, or takes the most similar one") {
  for (const auto& [cuda, gcc] : StringMap{{"11.8", "11"}, {"12.6", "13"}, {"None", "14"}}) {
    Config config = combine({file(zipped)});
    force(config, "cuda", cuda);
    CHECK(rows(config, {"cuda", "gcc"}, {"cuda", "gcc"}) == Strings{cuda + "/" + gcc});
  }
}

TEST_CASE("extended keys add up and do not vary") {
  const Config config = combine({file("tags: [a]\nignore_version: [x]\npin_run_as_build: {boost: x.x}"),
                                 file("extend_keys: [tags]\ntags: [b]\nignore_version: [y]\n"
                                      "pin_run_as_build: {zlib: {max_pin: x.x}}")});
  CHECK(config.axes.empty());
  CHECK(config.extended.at("tags").size() == 2);
  CHECK(config.extended.at("ignore_version") == Strings{"x", "y"});
  CHECK(config.pin_run_as_build.at("boost").min_pin == "x.x");
  CHECK(config.pin_run_as_build.at("zlib").max_pin == "x.x");
}

TEST_CASE("--variants is a YAML map") {
  const auto values = parse_variants_flag("{cuda: True, cuda_version: 11.60, python: [3.9, 3.10]}");
  CHECK(values.at("cuda_version") == Strings{"11.60"});
  CHECK(values.at("python") == Strings{"3.9", "3.10"});
  CHECK_THAT(message_of([] { parse_variants_flag("cuda=1"); }), ContainsSubstring("YAML map"));
}

TEST_CASE("too many variants are refused") {
  std::map<std::string, Strings> values;
  for (const char* key : {"a", "b", "c"}) {
    for (int i = 0; i < 30; ++i) values[key].push_back(std::to_string(i));
  }
  CHECK_THAT(message_of([&] { expand(config_from_values(values), {"a", "b", "c"}); }), ContainsSubstring("10000"));
}

}  // namespace
}  // namespace pkgbuild::variant
