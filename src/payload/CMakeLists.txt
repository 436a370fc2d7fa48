pkgbuild_module(payload USES base binary spec)
