pkgbuild_module(cache USES base net)
