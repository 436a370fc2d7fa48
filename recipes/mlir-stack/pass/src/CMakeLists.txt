cmake_minimum_required(VERSION 3.24)
project(shifts LANGUAGES C CXX)

find_package(MLIR REQUIRED CONFIG)

add_library(shifts SHARED shifts.cpp)
target_compile_features(shifts PRIVATE cxx_std_17)
target_include_directories(shifts SYSTEM PRIVATE ${MLIR_INCLUDE_DIRS})
target_link_libraries(shifts PRIVATE MLIR LLVM)

install(TARGETS shifts DESTINATION lib)
install(FILES shifts.hpp DESTINATION include)
