pkgbuild_module(nightly USES audit base build channel plan recipe source spec variant yaml)
