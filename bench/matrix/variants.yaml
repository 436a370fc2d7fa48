# For the other tools: what pkgbuild takes from --cuda and --python.
python:
  - "3.11"
  - "3.12"
  - "3.13"
cuda_compiler:
  - cuda-nvcc
cuda_compiler_version:
  - "12.6"
  - "13.0"
cxx_compiler_version:
  - "13"
  - "14"
c_stdlib:
  - sysroot
c_stdlib_version:
  - "2.17"
  - "2.28"
zip_keys:
  - - cuda_compiler_version
    - cxx_compiler_version
    - c_stdlib_version
