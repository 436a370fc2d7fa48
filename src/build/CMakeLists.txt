pkgbuild_module(build USES archive audit base binary cache channel compiling env net pack payload plan published recipe
                          runner sbom slice source spec tasks tester toolkit variant wheel windows workspace)
