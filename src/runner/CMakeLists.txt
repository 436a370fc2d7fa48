pkgbuild_module(runner USES base net)
