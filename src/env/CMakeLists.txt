pkgbuild_module(env USES archive base net spec LIBRARIES mamba::libmamba-dyn)
