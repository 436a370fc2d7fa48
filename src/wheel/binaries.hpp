#pragma once

#include "pkgbuild/binary/elf.hpp"
#include "pkgbuild/wheel/repair.hpp"

/// The steps of a repair: plan what each binary becomes, choose the tag, then change the files.
namespace pkgbuild::wheel {

/// What the loader reads of a file.
struct Links {
  std::string soname;
  Strings needed;
  Strings rpath;

  bool operator==(const Links&) const = default;
};

struct Binary {
  /// In the repaired wheel.
  fs::path path;
  /// Where it is now: in the wheel's folder, or outside for a library that is to be bundled.
  fs::path source;
  Links before;
  Links after;
  /// New names by old ones; an empty one removes the library from NEEDED.
  StringMap renamed;
  /// Whether it is a program from the scripts folder that has to move into site-packages to find its libraries.
  bool needs_launcher = false;
};

struct RepairPlan {
  std::string architecture;
  std::vector<Binary> binaries;
  Repaired outcome;
};

RepairPlan plan_repair(const Unpacked& unpacked, const RepairOptions& options, Reporter& reporter);

/// The platform tag of the oldest policy that the binaries meet. Throws Failure, naming files and symbols, if there is
/// none or it is newer than `asked`.
std::string choose_platform(const RepairPlan& plan, const std::string& asked, Reporter& reporter);

/// Puts the binary at its path, stripped if `strip` names a program, and with its new links.
void patch(const Binary& binary, const fs::path& root, const fs::path& strip);

Links links_of(const binary::Elf& elf);
/// "x86_64", "aarch64", or empty for any other.
std::string architecture_of(const binary::Elf& elf);
bool is_stub_folder(const fs::path& folder);

inline void add_once(Strings& list, const std::string& item) {
  if (!contains(list, item)) list.push_back(item);
}

}  // namespace pkgbuild::wheel
