pkgbuild_module(pack USES archive base payload source spec)
