pkgbuild_module(source USES base archive cache net)
