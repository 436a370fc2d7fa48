# Older ones sign some S3 requests wrongly.
find_package(CURL 8.14 REQUIRED)
pkgbuild_module(net USES base LIBRARIES CURL::libcurl)
