pkgbuild_module(tester USES archive base env recipe spec toolkit variant wheel windows workspace)
