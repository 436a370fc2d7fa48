#!/usr/bin/env bash
set -eu

# shellcheck disable=SC2086 # CMAKE_ARGS is a list of words
cmake -S . -B build -G Ninja $CMAKE_ARGS -DCMAKE_BUILD_TYPE=Release -DPython_EXECUTABLE="$PYTHON" \
  -DCMAKE_CUDA_ARCHITECTURES='80-real;90' "$@"
cmake --build build --parallel "$CPU_COUNT"
cmake --install build
# The benchmark adds up nvcc's time from this.
cat build/.ninja_log
