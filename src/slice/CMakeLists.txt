pkgbuild_module(slice USES base spec binary archive variant audit pack wheel sbom)
