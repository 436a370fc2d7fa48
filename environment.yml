# Everything that building, linting and testing pkgbuild needs. `./dev` creates it.
channels:
  - conda-forge
dependencies:
  # Compiler and build tools
  - gxx_linux-64=14
  - sysroot_linux-64=2.28
  - cmake>=3.28
  - ninja
  - mold
  - pkg-config
  # Libraries
  - bzip2
  - cli11
  - fmt
  - libarchive
  - libboost-headers>=1.88
  - libcurl
  - libiconv
  - libmagic
  - libmamba=2.9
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
  # Programs that pkgbuild runs
  - bubblewrap
  - git
  - lbzip2
  - patch
  - patchelf
  # Tests and linters
  - catch2
  - clang-tools=22
  - clang-22
  - jinja2
  - jsonschema
  - mypy
  - pytest
  - pytest-xdist
  - python=3.12
  - pyyaml
  - ruff
  - shellcheck
  - types-pyyaml
  - zstandard
