cmake_minimum_required(VERSION 3.24)
project(@NAME@ LANGUAGES CXX CUDA)

# CMake takes the GPU architectures from CUDAARCHS, which pkgbuild sets.
add_library(@NAME@ SHARED scale.cu)
install(TARGETS @NAME@ LIBRARY DESTINATION lib)
