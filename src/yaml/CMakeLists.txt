find_package(yaml-cpp CONFIG REQUIRED)
pkgbuild_module(yaml USES base LIBRARIES yaml-cpp::yaml-cpp)
