#include "sbom/cyclonedx.hpp"

#include "pkgbuild/base/json.hpp"
#include "support/testing.hpp"

namespace pkgbuild::testing {

TEST_CASE("of the bundled libraries only NVIDIA's are said to be of the build's CUDA") {
  const TemporaryFolder root;
  write_files(root.path(), {{"libcublas.so.12", ""}, {"libfoo.so.1", ""}});
  sbom::Subject subject{.package = {.name = "demo"}, .root = root.path(), .bundled = {"libfoo.so.1"}};
  subject.cuda_version = "12.6";
  const Json document = Json::parse(sbom::cyclonedx(subject), "the SBOM");
  std::map<std::string, bool> names_cuda;
  for (const Json& each : document["components"].array())
    names_cuda[each["name"].string()] = each["properties"].dump().contains("pkgbuild:cuda");
  CHECK(names_cuda == std::map<std::string, bool>{{"libcublas", true}, {"libfoo", false}});
}

}  // namespace pkgbuild::testing
