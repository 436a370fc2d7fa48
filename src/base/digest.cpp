#include "pkgbuild/base/digest.hpp"

#include <openssl/evp.h>

#include <array>

#include "pkgbuild/base/escape.hpp"

namespace pkgbuild {

Hasher::Hasher(Algorithm algorithm)
    : context_(EVP_MD_CTX_new(), [](void* context) { EVP_MD_CTX_free(static_cast<EVP_MD_CTX*>(context)); }) {
  constexpr std::array methods{EVP_md5, EVP_sha1, EVP_sha224, EVP_sha256, EVP_sha384, EVP_sha512};
  const EVP_MD* method = methods.at(std::to_underlying(algorithm))();
  if (EVP_DigestInit_ex(static_cast<EVP_MD_CTX*>(context_.get()), method, nullptr) != 1) {
    throw Failure(fmt::format("OpenSSL does not offer {}", EVP_MD_get0_name(method)));
  }
}

Hasher& Hasher::update(std::string_view bytes) {
  EVP_DigestUpdate(static_cast<EVP_MD_CTX*>(context_.get()), bytes.data(), bytes.size());
  return *this;
}

std::string Hasher::hex() {
  std::array<unsigned char, EVP_MAX_MD_SIZE> bytes{};
  unsigned size = 0;
  EVP_DigestFinal_ex(static_cast<EVP_MD_CTX*>(context_.get()), bytes.data(), &size);
  return to_hex({reinterpret_cast<const char*>(bytes.data()), size});
}

std::string digest(std::string_view bytes, Algorithm algorithm) {
  return Hasher(algorithm).update(bytes).hex();
}

std::string digest_file(const fs::path& path, Algorithm algorithm) {
  Hasher hasher(algorithm);
  stream_file(path, [&](std::string_view piece) { hasher.update(piece); });
  return hasher.hex();
}

Checksums checksums(const fs::path& path) {
  Hasher sha256;
  Hasher md5(Algorithm::md5);
  std::uint64_t size = 0;
  stream_file(path, [&](std::string_view piece) {
    sha256.update(piece);
    md5.update(piece);
    size += piece.size();
  });
  return {.sha256 = sha256.hex(), .md5 = md5.hex(), .size = size};
}

}  // namespace pkgbuild
