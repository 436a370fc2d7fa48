pkgbuild_module(pack USES archive base payload recipe source spec)
