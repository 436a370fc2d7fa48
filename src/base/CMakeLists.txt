# Not FindIconv: it settles for the C library, while the header in a conda environment is that of libiconv.
find_library(PKGBUILD_ICONV iconv REQUIRED)
find_path(PKGBUILD_BOOST_PFR boost/pfr.hpp REQUIRED)

pkgbuild_module(base LIBRARIES ${PKGBUILD_ICONV} OpenSSL::Crypto nlohmann_json::nlohmann_json PkgConfig::magic
                                PkgConfig::pcre2 Threads::Threads ${CMAKE_DL_LIBS})

# The helper programs are installed beside bubblewrap, in the environment that holds our libraries.
find_program(PKGBUILD_BWRAP bwrap REQUIRED)
cmake_path(GET PKGBUILD_BWRAP PARENT_PATH helper_folder)
file(CONFIGURE OUTPUT build_facts.hpp CONTENT [[
#define PKGBUILD_VERSION "@PROJECT_VERSION@"
#define PKGBUILD_HELPER_FOLDER "@helper_folder@"
]])
target_include_directories(pkgbuild_base PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_include_directories(pkgbuild_base SYSTEM PUBLIC "$<BUILD_INTERFACE:${PKGBUILD_BOOST_PFR}>")
