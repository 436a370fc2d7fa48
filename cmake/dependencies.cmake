# The libraries that the modules link. The installed CMake package looks for them in the same way.

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
# Older ones sign some S3 requests wrongly.
find_package(CURL 8.14 REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(libmamba CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(tomlplusplus CONFIG REQUIRED)
find_package(yaml-cpp CONFIG REQUIRED)
pkg_check_modules(archive_libraries REQUIRED IMPORTED_TARGET libarchive libzstd zlib-ng)
pkg_check_modules(decompressors REQUIRED IMPORTED_TARGET liblz4 libzstd zlib-ng)
pkg_check_modules(magic REQUIRED IMPORTED_TARGET libmagic)
pkg_check_modules(pcre2 REQUIRED IMPORTED_TARGET libpcre2-8)
