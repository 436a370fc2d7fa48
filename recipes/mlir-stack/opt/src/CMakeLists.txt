cmake_minimum_required(VERSION 3.24)
project(shifts-opt LANGUAGES C CXX)

find_package(MLIR REQUIRED CONFIG)
find_library(SHIFTS shifts REQUIRED)
find_program(FILE_CHECK FileCheck HINTS "${LLVM_INSTALL_PREFIX}/libexec/llvm" REQUIRED)

add_executable(shifts-opt main.cpp)
target_compile_features(shifts-opt PRIVATE cxx_std_17)
target_include_directories(shifts-opt SYSTEM PRIVATE ${MLIR_INCLUDE_DIRS})
target_link_libraries(shifts-opt PRIVATE ${SHIFTS} MLIR LLVM)
install(TARGETS shifts-opt)

set(cases "${CMAKE_CURRENT_SOURCE_DIR}/cases.mlir")
add_custom_target(check
  COMMAND shifts-opt --multiply-to-shift "${cases}" -o shifted.mlir
  COMMAND "${FILE_CHECK}" "${cases}" --input-file shifted.mlir)
