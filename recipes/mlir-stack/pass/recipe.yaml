package:
  name: libshifts
  version: 1.0.0

source:
  path: src

build:
  script:
    - cmake -S . -B build -G Ninja ${CMAKE_ARGS} -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$PREFIX"
    - cmake --build build --parallel "$CPU_COUNT" --target install

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - cmake
    - ninja
  host:
    - mlir 21.1.*
    - llvmdev
    # The two above have no run exports.
    - libmlir21
    - libllvm21
  run_exports:
    - ${{ pin_subpackage('libshifts') }}

tests:
  - package_contents:
      lib: [shifts]
      include: [shifts.hpp]

about:
  summary: An MLIR pass that turns multiplications by a power of two into shifts
