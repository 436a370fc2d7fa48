#include "audit/cover.hpp"

#include "support/testing.hpp"

namespace pkgbuild::audit {
namespace {

using testing::ContainsSubstring;

const Catalog& catalog() {
  static const Catalog loaded(variant::list_toolchains({}));
  return loaded;
}

std::string gpus_for(std::string_view code, Strings gpus) {
  std::erase_if(gpus, [&](const std::string& gpu) { return !runs_on(code, gpu, catalog()); });
  return join(gpus, " ");
}

Prediction predict_one(const std::vector<Code>& code, const Machine& machine) {
  return predict({Binary{.path = "libk.so", .modules = {{.code = code}}}}, machine, catalog());
}

TEST_CASE("plain, a, f and PTX each follow their own rule") {
  const Strings gpus = {"sm_80", "sm_86", "sm_90", "sm_100", "sm_103", "sm_120", "gfx90a"};
  CHECK(gpus_for("sm_80", gpus) == "sm_80 sm_86");
  CHECK(gpus_for("sm_86", gpus) == "sm_86");
  CHECK(gpus_for("sm_100", gpus) == "sm_100 sm_103");
  CHECK(gpus_for("sm_100a", gpus) == "sm_100");
  CHECK(gpus_for("sm_100f", gpus) == "sm_100 sm_103");
  CHECK(gpus_for("compute_90", gpus) == "sm_90 sm_100 sm_103 sm_120");
  CHECK(gpus_for("compute_90a", gpus) == "sm_90");
  CHECK(gpus_for("compute_100f", gpus) == "sm_100 sm_103");
  CHECK(gpus_for("lto_90", gpus).empty());
}

TEST_CASE("AMD's code runs on its own processor, in the modes it names") {
  const Strings gpus = {"gfx908", "gfx90a", "gfx90a:xnack+", "gfx1030", "gfx1100", "gfx1101", "sm_90"};
  CHECK(gpus_for("gfx90a", gpus) == "gfx90a gfx90a:xnack+");
  CHECK(gpus_for("gfx90a:xnack-", gpus) == "gfx90a");
  CHECK(gpus_for("gfx90a:sramecc+:xnack+", gpus) == "gfx90a:xnack+");
  CHECK(gpus_for("gfx11-generic", gpus) == "gfx1100 gfx1101");
}

TEST_CASE("a cubin needs the first driver of its major release, and PTX that of its own release") {
  const std::vector<Code> code = {{.architecture = "compute_80", .toolkit = {12, 8}},
                                  {.architecture = "sm_80", .toolkit = {12, 8}}};
  CHECK(to_string(predict_one(code, {.gpu = "sm_86"}).cover.driver.value()) == "525.60.13 (CUDA 12.0)");
  CHECK(to_string(predict_one(code, {.gpu = "sm_90"}).cover.driver.value()) == "570.86.10 (CUDA 12.8)");
  CHECK(predict_one(code, {.gpu = "sm_86", .driver = variant::Release{12, 4}}).runs());
  const Prediction refused = predict_one(code, {.gpu = "sm_90", .driver = variant::Release{12, 4}});
  REQUIRE(refused.refusals.size() == 1);
  CHECK_THAT(refused.refusals[0].reason, ContainsSubstring("its PTX needs driver 570.86.10"));
}

TEST_CASE("no driver older than the GPU is promised") {
  const std::vector<Code> code = {{.architecture = "compute_80", .toolkit = {12, 1}}};
  CHECK(to_string(predict_one(code, {.gpu = "sm_120"}).cover.driver.value()) == "570.86.10 (CUDA 12.8)");
  const Prediction refused = predict_one(code, {.gpu = "sm_120", .driver = variant::Release{12, 4}});
  REQUIRE(refused.refusals.size() == 1);
  CHECK_THAT(refused.refusals[0].reason, ContainsSubstring("the GPU itself needs driver 570.86.10"));
}

TEST_CASE("zstd raises the driver floor") {
  const Prediction prediction =
      predict_one({{.architecture = "sm_80", .toolkit = {12, 8}, .zstd = true}}, {.gpu = "sm_80"});
  CHECK(to_string(prediction.cover.driver.value()) == "550.54.14 (CUDA 12.4)");
}

TEST_CASE("a file without kernels runs nowhere") {
  CHECK_FALSE(predict({Binary{}}, {.gpu = "sm_90"}, catalog()).runs());
}

TEST_CASE("GPUs and drivers are found as people name them") {
  for (const char* name : {"H100", "h100", "NVIDIA H100", "9.0", "sm_90", "sm_90a"})
    CHECK(catalog().find_gpu(name) == "sm_90");
  CHECK(catalog().find_gpu("rtx4090") == "sm_89");
  CHECK(catalog().find_gpu("MI250X") == "gfx90a");
  CHECK_THAT(testing::message_of([] { static_cast<void>(catalog().find_gpu("MI300Y")); }),
             ContainsSubstring("did you mean MI300"));
  CHECK(to_string(catalog().find_driver("535.104.05")) == "12.2");
  CHECK(to_string(catalog().find_driver("580")) == "13.0");
  CHECK(to_string(catalog().find_driver("12.4")) == "12.4");
  CHECK_THROWS_AS(catalog().find_driver("latest"), InputError);
}

}  // namespace
}  // namespace pkgbuild::audit
