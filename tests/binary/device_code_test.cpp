// The containers here are assembled by hand, for the corners that today's compilers do not reach.
// tests/e2e/test_audit.py reads really compiled ones.
#include "pkgbuild/binary/device_code.hpp"

#include "binary/damage.hpp"

namespace pkgbuild::binary {
namespace {

std::string number(std::uint64_t value, int width) {
  std::string bytes;
  for (int i = 0; i < width; ++i, value >>= 8U) bytes += static_cast<char>(value & 0xffU);
  return bytes;
}

std::string ptx_entry(int architecture, std::uint64_t flags, int major, int minor, const std::string& text) {
  return number(1, 4) + number(64, 4) + number(text.size(), 8) + number(0, 8) + number(minor, 2) + number(major, 2) +
         number(architecture, 4) + number(0, 8) + number(flags, 8) + std::string(16, '\0') + text;
}

std::string fatbin(const std::string& entries) {
  return number(0xba55ed50, 4) + number(1, 2) + number(16, 2) + number(entries.size(), 8) + entries;
}

std::string bundle(const Strings& ids) {
  std::string bytes = "__CLANG_OFFLOAD_BUNDLE__" + number(ids.size(), 8);
  for (const std::string& id : ids) bytes += number(256, 8) + number(16, 8) + number(id.size(), 8) + id;
  bytes.resize(256 + 16, 'x');
  return bytes;
}

/// One block of deflate's "stored" kind.
std::string zlib_stream(const std::string& bytes) {
  std::uint32_t low = 1;
  std::uint32_t high = 0;
  for (const unsigned char byte : bytes) {
    low = (low + byte) % 65521;
    high = (high + low) % 65521;
  }
  const std::string checksum = number(high << 16U | low, 4);
  return "\x78\x01\x01" + number(bytes.size(), 2) + number(~bytes.size(), 2) + bytes +
         std::string(checksum.rbegin(), checksum.rend());
}

/// One raw block.
std::string zstd_frame(const std::string& bytes) {
  return number(0xfd2fb528, 4) + number(0, 2) + number(bytes.size() << 3U | 1U, 3) + bytes;
}

std::string compressed_bundle(int version, bool zstd, const std::string& plain) {
  const std::string packed = zstd ? zstd_frame(plain) : zlib_stream(plain);
  const int width = version == 3 ? 8 : 4;
  const std::string total = version == 1 ? "" : number(16 + 2 * width + packed.size(), width);
  return "CCOB" + number(version, 2) + number(zstd ? 1 : 0, 2) + total + number(plain.size(), width) + number(0, 8) +
         packed;
}

std::string architectures(const std::string& bytes) {
  Strings containers;
  for (const Container& container : read_device_code(bytes, "test")) {
    Strings names;
    for (const DeviceImage& image : container.images) names.push_back(image.architecture);
    containers.push_back(join(names, " ") + (container.has_kernels ? "" : " (empty)"));
  }
  return join(containers, " | ");
}

const std::string kernel = ".target sm_90\n.visible .entry scale() { ret; }";
const std::string two_fatbins = fatbin(ptx_entry(90, 0x100000, 8, 5, kernel) + ptx_entry(100, 0x200000, 8, 8, kernel)) +
                                std::string(8, '\0') + fatbin(ptx_entry(52, 0, 8, 5, ".target sm_52\n"));
const std::string plain_bundle = bundle({"host-x86_64-unknown-linux-gnu-", "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-",
                                         "hip-amdgcn-amd-amdhsa-gfx11-generic"});

TEST_CASE("each fatbin is read on its own, with suffixes, and one without kernels is marked") {
  CHECK(architectures(two_fatbins) == "compute_90a compute_100f | compute_52 (empty)");
  CHECK(sample_kernel(read_device_code(two_fatbins, "test").front(), "test") == "scale");
}

TEST_CASE("PTX is dated by its ISA") {
  const std::map<int, int> toolkits = {{60, 90},  {65, 102}, {71, 111}, {78, 118},
                                       {85, 125}, {87, 128}, {88, 129}, {92, 132}};
  for (const auto& [isa, toolkit] : toolkits) {
    CHECK(toolkit_of({.kind = DeviceImage::Kind::ptx, .ptx_version = isa}, "test") == toolkit);
  }
}

TEST_CASE("HIP bundles are read in every version and compression") {
  const std::string expected = "gfx90a:xnack- gfx11-generic";
  CHECK(architectures(plain_bundle) == expected);
  for (const int version : {1, 2, 3}) {
    for (const bool zstd : {false, true}) {
      CAPTURE(version, zstd);
      const std::string one = compressed_bundle(version, zstd, plain_bundle);
      CHECK(architectures(one + std::string(5, '\0') + one) == expected + " | " + expected);
    }
  }
}

TEST_CASE("a container that is cut anywhere is refused") {
  for (const std::string& whole :
       {fatbin(ptx_entry(90, 0, 8, 5, kernel)), plain_bundle, compressed_bundle(1, false, plain_bundle),
        compressed_bundle(1, true, plain_bundle), compressed_bundle(3, true, plain_bundle)}) {
    for (std::size_t size = 24; size < whole.size(); ++size) {
      CAPTURE(whole.substr(0, 4), size);
      REQUIRE_THROWS_AS(read_device_code(std::string_view(whole).substr(0, size), "test"), InputError);
    }
  }
}

TEST_CASE("damaged containers are never read out of bounds") {
  for (const std::string& whole : {two_fatbins, plain_bundle, compressed_bundle(1, false, plain_bundle),
                                   compressed_bundle(2, true, plain_bundle)}) {
    CHECK(testing::count_refusals(whole, 1000, [](std::string_view bytes) { read_device_code(bytes, "test"); }) > 200);
  }
}

}  // namespace
}  // namespace pkgbuild::binary
