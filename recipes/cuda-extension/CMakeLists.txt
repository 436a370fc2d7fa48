cmake_minimum_required(VERSION 3.24)
# The architectures come from CUDAARCHS, which pkgbuild sets.
project(vector_norm LANGUAGES CXX CUDA)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)

python_add_library(_core MODULE WITH_SOABI src/module.cpp src/norm.cu)
set_target_properties(_core PROPERTIES CUDA_RUNTIME_LIBRARY Shared CXX_STANDARD 17)
install(TARGETS _core DESTINATION vector_norm)
