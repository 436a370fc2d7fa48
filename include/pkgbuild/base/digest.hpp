#pragma once

#include <memory>

#include "pkgbuild/base/files.hpp"

namespace pkgbuild {

enum class Algorithm { md5, sha1, sha224, sha256, sha384, sha512 };

class Hasher {
 public:
  explicit Hasher(Algorithm algorithm = Algorithm::sha256);

  Hasher& update(std::string_view bytes);
  /// Ends the hashing. Lower-case hexadecimal.
  std::string hex();

 private:
  std::unique_ptr<void, void (*)(void*)> context_;
};

std::string digest(std::string_view bytes, Algorithm algorithm = Algorithm::sha256);
std::string digest_file(const fs::path& path, Algorithm algorithm = Algorithm::sha256);

/// What an index records of a file.
struct Checksums {
  std::string sha256;
  std::string md5;
  std::uint64_t size = 0;
};
Checksums checksums(const fs::path& path);

}  // namespace pkgbuild
