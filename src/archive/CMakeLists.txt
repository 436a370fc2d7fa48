pkg_check_modules(archive_libraries REQUIRED IMPORTED_TARGET libarchive libzstd zlib-ng)
pkgbuild_module(archive USES base LIBRARIES PkgConfig::archive_libraries)
