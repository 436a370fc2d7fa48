#pragma once

#include <memory>

#include "pkgbuild/audit/report.hpp"
#include "pkgbuild/base/files.hpp"
#include "pkgbuild/binary/device_code.hpp"

namespace pkgbuild::audit {

/// An image that a driver could load.
struct Code {
  std::string architecture;
  /// 0.0 if unknown, and for AMD's.
  variant::Release toolkit;
  bool zstd = false;
};

/// A container whose kernels the file relies on.
struct Module {
  /// Its place in `Binary::containers`.
  std::size_t container = 0;
  variant::Backend backend = variant::Backend::cuda;
  std::vector<Code> code;
};
Strings architectures_of(const Module& module);

/// What one compiled file needs and holds.
struct Binary {
  std::string path;
  /// On this machine.
  fs::path file;
  /// Whether Linux loads it, on a processor for which packages are made.
  bool loadable = false;
  std::string soname;
  /// Shared libraries or DLLs.
  Strings needed;
  Strings search_path;
  /// The newest version of glibc that it needs, or empty.
  std::string glibc;

  std::vector<binary::Container> containers;
  std::vector<Module> modules;
  /// What the containers point into.
  std::shared_ptr<MappedFile> mapping;
};

struct Inventory {
  /// Of all files and links.
  Strings paths;
  std::vector<Binary> binaries;
  /// Whether there are .cubin, .ptx or .hsaco files. Their program picks among them, so they are not judged.
  bool has_loose_device_code = false;
  /// What is wrong with the compiled files that could not be read, by path.
  StringMap corrupt;
};

/// Whether every container is asked for its toolkit, or in a file with very many, one that stands for all.
enum class Depth { sample, thorough };

/// Throws InputError if the file is corrupt.
Binary read_binary(const fs::path& file, const std::string& path, Depth depth);
Inventory take_inventory(const fs::path& root, Depth depth);

/// The major version of the CUDA or HIP runtime that a library's name stands for, if it is one.
struct Runtime {
  variant::Backend backend = variant::Backend::cuda;
  variant::Release release;
};
std::optional<Runtime> runtime_of(std::string_view library);

}  // namespace pkgbuild::audit
