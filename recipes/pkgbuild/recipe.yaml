package:
  name: pkgbuild
  version: "0.2.0"

source:
  path: ../..
  filter: [CMakeLists.txt, LICENSE, cmake, configs, docker, include, share, src]

build:
  number: 0
  skip: not linux
  script:
    # The same optimisation as in `./dev build`, which is what the benchmarks measure.
    - export CXXFLAGS="$CXXFLAGS -O1"
    - >-
      cmake -S . -B build -G Ninja ${CMAKE_ARGS} -DCMAKE_BUILD_TYPE=None -DCMAKE_UNITY_BUILD=ON
      -DCMAKE_INSTALL_PREFIX="$PREFIX" -DPKGBUILD_BWRAP="$PREFIX/bin/bwrap" -DPKGBUILD_TESTS=OFF
    - cmake --build build --parallel "$CPU_COUNT"
    - cmake --install build --component program

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - cmake >=3.28
    - ninja
    - pkg-config
  host:
    - bzip2
    - cli11
    - fmt
    - libarchive
    - libboost-headers >=1.88
    - libcurl >=8.14
    - libiconv
    - libmagic
    - libmamba 2.9.*
    - lz4-c
    - nlohmann_json
    - openssl
    - pcre2
    - tomlplusplus
    - xxhash
    - yaml-cpp
    - zlib-ng
    - zstd
    - zstd-static
  run:
    - bubblewrap >=0.11
    - git
    - lbzip2
    - patch
    - patchelf

tests:
  - script:
      - test "$(pkgbuild --version)" = "pkgbuild $PKG_VERSION"
      - pkgbuild init trial
      - pkgbuild render --cuda 12.6 trial
  - package_contents:
      files:
        - share/bash-completion/completions/pkgbuild
        - share/fish/vendor_completions.d/pkgbuild.fish
        - share/zsh/site-functions/_pkgbuild

about:
  summary: Builds, checks and publishes conda packages and wheels of GPU libraries
  license: MIT
  license_file: LICENSE
