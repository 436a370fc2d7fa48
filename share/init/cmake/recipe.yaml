package:
  name: @NAME@
  version: "@VERSION@"

source:
  path: @SOURCE@

build:
  number: 0
  script:
    - cmake -S . -B pkgbuild-build -G Ninja ${CMAKE_ARGS} -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$PREFIX"
    - cmake --build pkgbuild-build --parallel "$CPU_COUNT" --target install

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - cmake
    - ninja
  # Libraries to link with go under `host`. --cuda and --rocm add the toolkit and its runtime.

tests:
  - script: @TEST@
