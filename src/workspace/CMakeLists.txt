pkgbuild_module(workspace USES archive base binary cache compiling env net pack recipe runner source spec tasks toolkit
                              variant wheel windows)
