pkgbuild_module(nightly USES audit base build cache channel plan recipe source spec variant yaml)
