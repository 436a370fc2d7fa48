#include "pkgbuild/base/installation.hpp"
#include "pkgbuild/base/process.hpp"
#include "pkgbuild/pack/conda.hpp"
#include "support/testing.hpp"

using namespace pkgbuild;
using namespace pkgbuild::testing;

namespace {

struct InfoFixture {
  InfoFixture() {
    write_file(job.recipe_file, "package: {name: demo}\n");
    fs::create_directories(work);
    output.name = "demo";
    metadata.index = Json::Object{{"name", "demo"}};
    metadata.hash_input = "{}";
  }

  void use_recipe_yaml() {
    fs::rename(job.recipe_file, recipe / "recipe.yaml");
    job.recipe_file = recipe / "recipe.yaml";
    job.format = recipe::Format::recipe_yaml;
    output.rules.dialect = payload::Dialect::rattler_build;
  }

  void write() {
    remove_tree(info);
    pack::write_info({.job = job,
                      .output = output,
                      .metadata = metadata,
                      .payload = payload,
                      .work = work,
                      .channels = channels,
                      .timestamp = 1'700'000'000,
                      .output_folder = recipe / "dist"},
                     reporter);
  }

  TemporaryFolder folder;
  fs::path recipe = folder / "my recipe";
  fs::path work = folder / "work";
  fs::path info = folder / "package/info";
  recipe::Job job{.recipe_file = recipe / "meta.yaml"};
  recipe::Output output;
  recipe::Metadata metadata;
  payload::Payload payload{.root = folder / "package"};
  Strings channels;
  RecordingReporter reporter;
};

}  // namespace

TEST_CASE_METHOD(InfoFixture, "paths.json and the older lists describe the payload") {
  payload.entries = {
      {.path = "a b", .sha256 = "1", .size = 3, .prefix = payload::PrefixMode::binary, .placeholder = "/p"},
      {.path = "link", .is_symlink = true, .sha256 = "1", .size = 3, .no_link = true}};
  write();
  CHECK(Json::load(info / "paths.json")["paths"].dump() ==
        R"([{"_path":"a b","file_mode":"binary","path_type":"hardlink","prefix_placeholder":"/p","sha256":"1",)"
        R"("size_in_bytes":3},{"_path":"link","no_link":true,"path_type":"softlink","sha256":"1","size_in_bytes":3}])");
  CHECK(read_file(info / "files") == "a b\nlink\n");
  CHECK(read_file(info / "has_prefix") == "/p binary \"a b\"\n");
  CHECK(read_file(info / "no_link") == "link\n");
  CHECK(Json::load(info / "index.json")["timestamp"].integer() == 1'700'000'000'000);
}

TEST_CASE_METHOD(InfoFixture, "a name that the lists cannot hold is refused") {
  for (const char* name : {"two\nlines", "caf\xE9"}) {
    payload.entries = {{.path = name}};
    CHECK_THAT(message_of<Failure>([&] { write(); }), ContainsSubstring("one line of UTF-8"));
  }
}

TEST_CASE_METHOD(InfoFixture, "a script that installs nothing is reported, and a metapackage is not") {
  write();
  CHECK(reporter.warnings.empty());
  output.step.script.emplace();
  write();
  CHECK_THAT(join(reporter.warnings, "\n"), ContainsSubstring("demo has no files"));
}

TEST_CASE_METHOD(InfoFixture, "a noarch package's entry points are in link.json") {
  output.rules.noarch = "python";
  output.rules.entry_points = {"a = b:c"};
  write();
  CHECK(Json::load(info / "link.json").dump() ==
        R"({"noarch":{"entry_points":["a = b:c"],"type":"python"},"package_metadata_version":1})");
}

TEST_CASE_METHOD(InfoFixture, "licences are copied by content, and stay in their folder") {
  write_files(work, {{"docs/COPYING", "terms"}, {"third/a", "a"}});
  write_files(folder.path(), {{"ABOVE", "above"}, {"my recipe/NOTICE", "notice"}});
  fs::create_symlink("docs/COPYING", work / "LICENSE");
  output.license_files = {"LICENSE", "third/", "NOTICE", "../ABOVE"};
  write();
  CHECK(list_files(info / "licenses") == Strings{"LICENSE", "LICENSE0.txt", "NOTICE", "third/a"});
  CHECK_FALSE(fs::is_symlink(info / "licenses/LICENSE"));
  CHECK(read_file(info / "licenses/LICENSE") == "terms");

  use_recipe_yaml();
  output.license_files = {"*COPYING", "../ABOVE"};
  write();
  CHECK(list_files(info / "licenses") == Strings{"ABOVE", "docs/COPYING"});
}

TEST_CASE_METHOD(InfoFixture, "a missing licence is an error that names it") {
  output.license_files = {"LICENCE*"};
  CHECK_THAT(message_of([&] { write(); }), ContainsSubstring("license_file LICENCE* of demo"));
  use_recipe_yaml();
  CHECK_THAT(message_of([&] { write(); }), ContainsSubstring("license_file LICENCE* of demo"));
}

TEST_CASE_METHOD(InfoFixture, "the recipe's copy has its files, and no earlier results") {
  output_of({.arguments = {helper_program("git"), "init", "-q", recipe}}, "make a repository");
  write_files(recipe, {{"build.sh", ""},
                       {".gitignore", "*.key"},
                       {"secret.key", ""},
                       {"dist/logs/a.log", ""},
                       {"older/noarch/repodata.json", ""}});
  metadata.recipe_files = {{"meta.yaml", "rendered"}};
  write();
  CHECK(list_files(info / "recipe") ==
        Strings{".gitignore", "build.sh", "meta.yaml", "meta.yaml.template", "secret.key"});

  job.shared_name = "demo-split";
  write();
  CHECK(list_files(info / "recipe") ==
        Strings{"meta.yaml", "parent/.gitignore", "parent/build.sh", "parent/meta.yaml", "parent/secret.key"});

  metadata.recipe_files = {};
  use_recipe_yaml();
  write();
  CHECK(list_files(info / "recipe") == Strings{"build.sh", "recipe.yaml"});
}

TEST_CASE_METHOD(InfoFixture, "no channel's password or token gets into the package") {
  const std::string urls = "https://me:hunter2@localhost/a,https://localhost/t/hunter2/b";
  channels = split(urls, ',');
  write_file(recipe / "variants.yaml", "channel_sources: " + urls);
  metadata.recipe_files = {{"conda_build_config.yaml", "channel_sources: " + urls}};
  metadata.hash_input = Json(Json::Object{{"channel_sources", urls}}).dump();
  write();
  for (const std::string& path : list_files(info)) CHECK_THAT(read_file(info / path), !ContainsSubstring("hunter2"));
  CHECK(Json::load(info / "about.json")["channels"].strings() == Strings{"https://localhost/a", "https://localhost/b"});
}

TEST_CASE_METHOD(InfoFixture, "a variant file loses its passwords also in UTF-16, and others are copied as they are") {
  std::string wide = "\xFF\xFE";
  for (const char letter : std::string_view("channel_sources: https://me:hunter2@localhost/a\r\n"))
    wide += {letter, '\0'};
  const std::string no_text("\xFF\0\0\1\0", 5);
  write_files(recipe, {{"variants.YAML", wide}, {"plain.yaml", "a: 1\r\n"}, {"broken.yaml", no_text}});
  write();
  CHECK(read_file(info / "recipe/variants.YAML") == "channel_sources: https://localhost/a\n");
  CHECK(read_file(info / "recipe/plain.yaml") == "a: 1\r\n");
  CHECK(read_file(info / "recipe/broken.yaml") == no_text);
}
