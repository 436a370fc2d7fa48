pkgbuild_module(wheel USES base spec yaml binary archive audit)
