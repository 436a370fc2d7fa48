pkgbuild_module(audit USES archive base binary spec variant yaml)
