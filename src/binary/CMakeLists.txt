pkgbuild_module(binary USES base)
