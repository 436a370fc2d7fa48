#pragma once

#include "pkgbuild/base/clock.hpp"
#include "pkgbuild/spec/record.hpp"

/// A package's software bill of materials, in CycloneDX 1.6.
namespace pkgbuild::sbom {

/// Below a conda package's info folder, or a wheel's dist-info (PEP 770).
inline constexpr std::string_view file_name = "sboms/pkgbuild.cdx.json";

struct Source {
  bool is_git = false;
  std::string url;
  /// The commit, or the download's SHA-256 if the recipe gives it.
  std::string digest;
};

/// One package, and what its build had. Nothing in it but `root` and `prefixes` may name a path of the builder's.
struct Subject {
  /// A wheel has the subdir "wheels", and needs only its name and version.
  spec::Record package;
  std::string license;
  UnixTime timestamp = 0;
  std::vector<Source> sources;
  /// The conda packages and, with the subdir "wheels", pip's.
  std::vector<spec::Record> build_packages;
  /// Such as the toolkit and the architectures.
  StringMap properties;
  /// Stands for the version of one of NVIDIA's libraries that no package brought, as in an image.
  std::string cuda_version;

  /// The files about to be packed, and those of them that repair copied in.
  fs::path root;
  Strings bundled;
  /// The conda environments, whose records tell which package a library came from.
  std::vector<fs::path> prefixes;
};

/// Equal subjects give equal bytes.
std::string cyclonedx(const Subject& subject);

/// Turns a whole package's document into that of its slice, whose files lie below `root`.
std::string for_slice(Json document, const fs::path& root, const Strings& rewritten, const Strings& architectures);

}  // namespace pkgbuild::sbom
