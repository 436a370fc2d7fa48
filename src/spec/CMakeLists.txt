pkgbuild_module(spec USES base LIBRARIES mamba::libmamba-dyn)
