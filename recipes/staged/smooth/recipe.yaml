package:
  name: smooth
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
    - ${{ compiler('cxx') }}
    - ${{ compiler('cuda') }}
    - cmake
    - ninja
    - stencilgen 1.0.*
  run_exports:
    - ${{ pin_subpackage('smooth') }}

tests:
  - package_contents:
      lib: [smooth]
      include: [smooth.h]
      strict: true

about:
  summary: Smooths a signal on the GPU with a generated stencil
