#!/usr/bin/env bash
set -eu

# With --cuda, pkgbuild sets CUDAARCHS, from which CMake takes the architectures.
# shellcheck disable=SC2086 # CMAKE_ARGS is a list of words
cmake -S . -B build -G Ninja ${CMAKE_ARGS:-} -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$PREFIX" \
  -DSAXPY_CUDA="$([ -n "${CUDAARCHS:-}" ] && echo ON || echo OFF)"
cmake --build build --parallel "$CPU_COUNT"
cmake --install build
