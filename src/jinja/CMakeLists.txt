pkgbuild_module(jinja USES base)
