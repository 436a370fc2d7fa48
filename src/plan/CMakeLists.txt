pkgbuild_module(plan USES base recipe spec variant)
