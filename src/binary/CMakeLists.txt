pkg_check_modules(decompressors REQUIRED IMPORTED_TARGET liblz4 libzstd zlib-ng)

pkgbuild_module(binary USES base LIBRARIES PkgConfig::decompressors)
