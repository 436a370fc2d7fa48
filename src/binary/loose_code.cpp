#include "loose_code.hpp"

#include <elf.h>

#include <algorithm>
#include <array>

#include "pkgbuild/base/regex.hpp"
#include "pkgbuild/binary/elf.hpp"

namespace pkgbuild::binary {
namespace {

struct AmdProcessor {
  unsigned number;
  std::string_view name;
};

/// LLVM's EF_AMDGPU_MACH values, from the oldest processor that ROCm has served.
constexpr auto amd_processors = std::to_array<AmdProcessor>(
    {{0x2a, "gfx803"},        {0x2c, "gfx900"},       {0x2d, "gfx902"},          {0x2e, "gfx904"},
     {0x2f, "gfx906"},        {0x30, "gfx908"},       {0x31, "gfx909"},          {0x32, "gfx90c"},
     {0x33, "gfx1010"},       {0x34, "gfx1011"},      {0x35, "gfx1012"},         {0x36, "gfx1030"},
     {0x37, "gfx1031"},       {0x38, "gfx1032"},      {0x39, "gfx1033"},         {0x3d, "gfx1035"},
     {0x3e, "gfx1034"},       {0x3f, "gfx90a"},       {0x40, "gfx940"},          {0x41, "gfx1100"},
     {0x42, "gfx1013"},       {0x43, "gfx1150"},      {0x44, "gfx1103"},         {0x45, "gfx1036"},
     {0x46, "gfx1101"},       {0x47, "gfx1102"},      {0x48, "gfx1200"},         {0x49, "gfx1250"},
     {0x4a, "gfx1151"},       {0x4b, "gfx941"},       {0x4c, "gfx942"},          {0x4e, "gfx1201"},
     {0x4f, "gfx950"},        {0x51, "gfx9-generic"}, {0x52, "gfx10-1-generic"}, {0x53, "gfx10-3-generic"},
     {0x54, "gfx11-generic"}, {0x55, "gfx1152"},      {0x58, "gfx1153"},         {0x59, "gfx12-generic"},
     {0x5f, "gfx9-4-generic"}});

/// From code object 4 on, whose ABI has the number 2, two bits say of each feature: unsupported, any, off or on.
std::string code_object_target(std::uint32_t flags, unsigned abi_version) {
  const auto* processor = std::ranges::find(amd_processors, flags & 0xffU, &AmdProcessor::number);
  if (processor == amd_processors.end()) return "";
  std::string target(processor->name);
  for (const auto& [feature, shift] : {std::pair("sramecc", 10U), std::pair("xnack", 8U)}) {
    const unsigned mode = flags >> shift & 3U;
    if (abi_version >= 2 && mode >= 2) target += fmt::format(":{}{}", feature, mode == 3 ? '+' : '-');
  }
  return target;
}

/// Up to ABI 7 the flags hold the suffix a too. Later cubins have it in the first attribute of `.nv.compat`, and the
/// suffix f, which loads wherever a plain cubin does, only among the assembler's arguments.
std::string cubin_target(const Elf& cubin, unsigned abi_version) {
  if (abi_version <= 7) return fmt::format("sm_{}{}", cubin.flags & 0xffU, (cubin.flags & 0x800U) != 0 ? "a" : "");
  std::string plain = fmt::format("sm_{}", cubin.flags >> 8U & 0xffU);
  const Section* attributes = cubin.section(".nv.compat");
  if ((cubin.flags & 0x8U) != 0 || (attributes != nullptr && attributes->bytes.starts_with("\x02\x09\x01"))) {
    return plain + "a";
  }
  const Section* tool = cubin.section(".note.nv.tkinfo");
  for (const char* suffix : {"a", "f"}) {
    if (tool != nullptr && tool->bytes.contains("-arch " + plain + suffix)) return plain + suffix;
  }
  return plain;
}

std::optional<Container> container_of(DeviceImage image, std::string_view bytes, bool has_kernels) {
  if (image.architecture.empty()) return std::nullopt;
  image.size = image.unpacked_size = bytes.size();
  image.payload = bytes;
  return Container{.images = {std::move(image)}, .bytes = bytes, .has_kernels = has_kernels};
}

std::optional<Container> read_loose_elf(std::string_view bytes, std::string_view origin) {
  const Elf elf = read_elf(bytes, origin);
  const unsigned abi_version = static_cast<unsigned char>(bytes[EI_ABIVERSION]);
  if (elf.machine == cuda_machine) {
    const auto is_function = [](const Section& section) { return section.name.starts_with(".text."); };
    return container_of({.architecture = cubin_target(elf, abi_version)}, bytes,
                        std::ranges::any_of(elf.sections, is_function));
  }
  if (elf.machine != amd_machine) return std::nullopt;
  // A file without its section table does not tell, and may still load.
  const Section* code = elf.section(".text");
  return container_of({.kind = DeviceImage::Kind::amd, .architecture = code_object_target(elf.flags, abi_version)},
                      bytes, elf.sections.empty() || (code != nullptr && !code->bytes.empty()));
}

std::optional<Container> read_loose_ptx(std::string_view text) {
  static const Regex version(R"((*ANYCRLF)(?m)^(?:\xef\xbb\xbf)?[ \t]*+\.version[ \t]++(\d{1,2})\.(\d)\b)");
  static const Regex target(R"((*ANYCRLF)(?m)^[ \t]*+\.target[ \t]++(?:sm|compute)_(\d{2,3}[af]?)\b)");
  static const Regex function(R"((*ANYCRLF)(?m)^[ \t]*+(?:\.(?:visible|weak)[ \t]++)?\.(?:entry|func)\b)");
  const auto isa = version.search(text);
  const auto architecture = isa ? target.search(text, isa->end) : std::nullopt;
  if (!architecture) return std::nullopt;
  return container_of({.kind = DeviceImage::Kind::ptx,
                       .architecture = "compute_" + (*architecture)[1],
                       .ptx_version = std::stoi((*isa)[1] + (*isa)[2])},
                      text, function.search(text, architecture->end).has_value());
}

}  // namespace

std::optional<Container> read_loose_code(std::string_view bytes, std::string_view origin) {
  if (bytes.empty()) return std::nullopt;
  return is_elf(bytes) ? read_loose_elf(bytes, origin) : read_loose_ptx(bytes);
}

}  // namespace pkgbuild::binary
