pkgbuild_module(channel USES base spec yaml archive net)
