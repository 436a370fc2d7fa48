pkgbuild_module(variant USES base jinja spec yaml)
