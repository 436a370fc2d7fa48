#pragma once

#include "pkgbuild/base/files.hpp"

namespace pkgbuild::archive {

enum class Format { tar_bz2, conda, wheel };

/// By the file name's extension.
std::optional<Format> package_format(const fs::path& file);
/// ".tar.bz2", ".conda" or ".whl".
std::string_view extension(Format format);

/// Whether the name ends like an archive that `extract` reads.
bool is_archive(const fs::path& file);

/// How far an archive may expand. One that would go further is refused with an InputError.
struct Limits {
  /// The contents may be this large, or `ratio` times the archive's size if that is more.
  std::uint64_t size = std::uint64_t{8} << 30U;
  std::uint64_t ratio = 100;
  std::uint64_t members = 2'000'000;
};

/// Unpacks a tar (any compression), zip, 7z or wheel, or both halves of a .conda, into `folder`. `wanted` picks
/// members by path. Throws InputError for a corrupt archive, or a member that would land outside `folder`.
/// Files keep their times and permission bits. Symbolic links are made as they are, but nothing is written through
/// one that leaves `folder`. Devices and pipes are left out.
void extract(const fs::path& file, const fs::path& folder, const std::function<bool(std::string_view)>& wanted = {},
             const Limits& limits = {});

/// The contents of the wanted regular members, by path. For small files: 256 MiB in all.
StringMap read_members(const fs::path& file, const std::function<bool(std::string_view)>& wanted);

/// Those of `paths` (such as "info/index.json") that a conda package has, decompressing as little as it can.
StringMap read_info(const fs::path& package, const Strings& paths);

/// Reads every byte, and throws InputError if the archive is truncated or corrupt.
void verify(const fs::path& file);

/// Like `verify`, but for a .conda it checks only the outer ZIP's checksums, which needs no decompression window.
void verify_container(const fs::path& file);

}  // namespace pkgbuild::archive
