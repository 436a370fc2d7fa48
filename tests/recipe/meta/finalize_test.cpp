#include "recipe.hpp"
#include "recipe/front_end.hpp"

namespace pkgbuild::recipe::meta_testing {
namespace {

const SolvedPackage compiler = solved("gcc_linux-64", "13", {.weak = {"weak-gcc"}, .strong = {"libgcc >=13"}});

Metadata finalized(const std::string& text, const Solution& solution, const StringMap& files = {}) {
  const Job job = Recipe(header + text, files).job();
  return finalize(job, job.outputs.at(0), {}, solution, {});
}

TEST_CASE("strong run exports arrive whether host is absent, null, empty or emptied") {
  for (const char* host : {"", "  host:\n", "  host: []\n", "  host:\n    - zlib  # [win]\n"}) {
    INFO(host);
    const Job job = Recipe(header + "requirements:\n  build:\n    - {{ compiler('c') }}\n" + host).job();
    const Output& output = job.outputs[0];
    CHECK(build_specs(job, output.step, {}) == Strings{"gcc_linux-64"});
    CHECK(host_specs(job, output.step, std::vector{compiler}, {}) == Strings{"libgcc >=13"});
    CHECK(finalize(job, output, {}, {.build = {compiler}}, {}).record.depends == Strings{"libgcc >=13"});
  }
}

TEST_CASE("without host or a compiler there is one environment, and weak run exports count") {
  const Job job = Recipe(header + "requirements:\n  build: [gcc_linux-64]\n").job();
  CHECK(build_specs(job, job.outputs[0].step, {}).empty());
  CHECK(host_specs(job, job.outputs[0].step, {}, {}) == Strings{"gcc_linux-64"});
  CHECK(finalize(job, job.outputs[0], {}, {.host = {compiler}}, {}).record.depends ==
        Strings{"libgcc >=13", "weak-gcc"});
}

TEST_CASE("merged environments with a host section take only strong run exports from build") {
  const std::string text = "build: {merge_build_host: true}\nrequirements: {build: [gcc_linux-64], host: [a]}";
  CHECK(finalized(text, {.host = {compiler, solved("a", "1", {.weak = {"liba"}})}}).record.depends ==
        Strings{"liba", "libgcc >=13"});
}

TEST_CASE("run exports come from declared packages only, less the ignored") {
  const Solution solution{
      .host = {solved("a", "1", {.weak = {"liba >=1", "extra"}, .noarch = {"a"}, .weak_constrains = {"c <2"}}),
               solved("b", "1", {.weak = {"libb"}}), solved("indirect", "1", {.weak = {"no"}})}};
  const std::string host = "requirements:\n  host: [a, b]\n";
  const Metadata native =
      finalized(host + "build: {ignore_run_exports: [extra], ignore_run_exports_from: [b]}", solution);
  CHECK(native.record.depends == Strings{"liba >=1"});
  CHECK(native.index["constrains"].strings() == Strings{"c <2"});
  CHECK(native.index["arch"].string() == "x86_64");
  CHECK(finalized(host + "build: {noarch: generic}", solution).record.depends == Strings{"a"});
}

TEST_CASE("pins follow the solved host environment") {
  const Metadata metadata =
      finalized(R"(requirements:
  host: [a, b, c, boost]
  run:
    - {{ pin_compatible('a', max_pin='x.x') }} cuda*
    - {{ pin_compatible('b', exact=True) }}
    - {{ pin_compatible('c', lower_bound='1.1', upper_bound='5') }}
    - {{ pin_compatible('absent') }}
    - boost
    - d 1.4
)",
                {.host = {solved("a", "1.2.3"), solved("b", "2"), solved("c", "3"), solved("boost", "1.84.0")}},
                {{"conda_build_config.yaml", "pin_run_as_build: {boost: {max_pin: x.x}}"}});
  CHECK(metadata.record.depends ==
        Strings{"a >=1.2.3,<1.3.0a0 cuda*", "absent", "b 2 h0_0", "boost >=1.84.0,<1.85.0a0", "c >=1.1,<5", "d 1.4.*"});
  CHECK_THAT(metadata.recipe_files.at("meta.yaml"),
             ContainsSubstring("boost 1.84.0 h0_0") && !ContainsSubstring("PKGBUILD"));
}

TEST_CASE("dependencies are published in conda-build's spelling") {
  CHECK(finalized("requirements: {run: [a==1.2, b>=1, c=1.2, 'x::d 1.2*', e ==1 h0, '__cuda >=12', __cuda]}", {})
            .record.depends == Strings{"__cuda >=12", "a 1.2", "b >=1", "c 1.2.*", "d 1.2.*", "e 1 h0"});
  CHECK(finalized("", {}, {{"requirements.txt", "# tools\nSix>=1  # why\n"}}).record.depends == Strings{"six >=1"});
}

TEST_CASE("an abi3 package is not tied to the Python that built it") {
  const Metadata metadata =
      finalized("build: {python_version_independent: true}\nrequirements: {host: [python], run: [python]}",
                {.host = {solved("python", "3.12.1", {.weak = {"python_abi 3.12.*"}})}});
  CHECK(metadata.record.depends == Strings{"python"});
  CHECK(metadata.index["noarch"].string() == "python");
  CHECK(metadata.index["subdir"].string() == "linux-64");
}

TEST_CASE("the hash is that of the used keys and the virtual requirements") {
  const std::string text =
      "build:\n  string: x_h{{ PKG_HASH }}_0\nrequirements:\n  host:\n    - zlib\n    - lz4\n  run: [__unix]\n";
  const Metadata metadata =
      finalized(text, {}, {{"conda_build_config.yaml", "zlib: 1\nlz4: 2\nxz: 5\nignore_version: [lz4]"}});
  CHECK(metadata.hash_input == R"({"__unix": "__unix", "target_platform": "linux-64", "zlib": "1"})");
  CHECK(metadata.record.build == "x_h" + digest(metadata.hash_input, Algorithm::sha1).substr(0, 7) + "_0");
}

TEST_CASE("the two tools round versions differently") {
  const auto range = [](const char* version, const char* upper, Format format) {
    return pinned_spec({.name = "p", .lower_bound = "x.x.x.x.x.x", .upper_bound = upper}, version, "", format);
  };
  CHECK(range("1.2", "x.x.x", Format::meta_yaml) == "p >=1.2,<1.3.0a0");
  CHECK(range("1.2", "x.x.x", Format::recipe_yaml) == "p >=1.2,<1.2.1.0a0");
  CHECK(range("2024.01", "x", Format::meta_yaml) == "p >=2024.1,<2025.0a0");
  for (const Format format : {Format::meta_yaml, Format::recipe_yaml}) {
    CHECK(range("9e", "x", format) == "p >=9e,<10a");
    CHECK(range("1.1.1j", "x.x.x", format) == "p >=1.1.1j,<1.1.2a");
    CHECK(range("1!2.0.post1", "x", format) == "p >=1!2.0.post1,<1!3.0a0");
  }
}

}  // namespace
}  // namespace pkgbuild::recipe::meta_testing
