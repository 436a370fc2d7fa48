# The parsers of upper modules are compiled here, so that a fuzzing build need not compile those modules.
add_library(fuzz_targets OBJECT EXCLUDE_FROM_ALL targets.cpp ../../src/channel/dependency.cpp ../../src/nightly/cron.cpp
            ../../src/variant/selectors.cpp
            ../../src/env/condarc.cpp ../../src/recipe/python/cibuildwheel.cpp ../../src/recipe/python/remote.cpp
            ../../src/recipe/python/toml.cpp)
target_link_libraries(fuzz_targets PUBLIC pkgbuild_binary pkgbuild_jinja pkgbuild_spec pkgbuild_launcher pkgbuild_yaml
                      tomlplusplus::tomlplusplus)
target_include_directories(fuzz_targets PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_precompile_headers(fuzz_targets REUSE_FROM pkgbuild_pch)

# Needs clang; the script `run` builds it.
add_executable(fuzzer EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(fuzzer PRIVATE fuzz_targets)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)

# Runs the same targets on their seeds, with any compiler.
add_executable(test_fuzz EXCLUDE_FROM_ALL seeds_test.cpp)
set_target_properties(test_fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
target_compile_options(test_fuzz PRIVATE -O0)
target_include_directories(test_fuzz PRIVATE "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(test_fuzz PRIVATE fuzz_targets Catch2::Catch2WithMain)
target_precompile_headers(test_fuzz REUSE_FROM pkgbuild_test_pch)
add_test(NAME fuzz COMMAND test_fuzz WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
add_dependencies(unit_tests test_fuzz)
