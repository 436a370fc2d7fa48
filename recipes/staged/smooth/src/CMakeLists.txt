cmake_minimum_required(VERSION 3.24)
project(smooth LANGUAGES CXX CUDA)

find_program(STENCILGEN stencilgen REQUIRED)
add_custom_command(OUTPUT binomial.cuh COMMAND ${STENCILGEN} binomial 0.25 0.5 0.25 > binomial.cuh)

add_library(smooth SHARED smooth.cu binomial.cuh)
target_include_directories(smooth PRIVATE "${PROJECT_BINARY_DIR}")
install(TARGETS smooth LIBRARY DESTINATION lib)
install(FILES smooth.h DESTINATION include)

add_executable(check_smooth EXCLUDE_FROM_ALL check_smooth.cpp)
target_link_libraries(check_smooth PRIVATE smooth)
add_custom_target(check COMMAND check_smooth USES_TERMINAL)
