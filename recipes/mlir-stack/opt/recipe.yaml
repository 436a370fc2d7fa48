package:
  name: shifts-opt
  version: 1.0.0

source:
  path: src

build:
  script:
    - cmake -S . -B build -G Ninja ${CMAKE_ARGS} -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$PREFIX"
    - cmake --build build --parallel "$CPU_COUNT" --target check
    - cmake --install build

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - cmake
    - ninja
  host:
    - libshifts
    - mlir 21.1.*
    - llvmdev
    # The two above have no run exports.
    - libmlir21
    - libllvm21

tests:
  - script: shifts-opt --help | grep multiply-to-shift

about:
  summary: Runs the pass of libshifts on MLIR files
