cmake_minimum_required(VERSION 3.24)
project(kernels LANGUAGES CXX CUDA)

file(GLOB sources *.cu)
add_library(kernels STATIC ${sources})
set_target_properties(kernels PROPERTIES POSITION_INDEPENDENT_CODE ON CUDA_STANDARD 17)
