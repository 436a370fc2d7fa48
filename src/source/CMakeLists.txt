pkgbuild_module(source USES base archive net)
