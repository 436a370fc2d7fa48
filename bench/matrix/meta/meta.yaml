package:
  name: gpu-filters
  version: "1.0"

source:
  path: ../src

build:
  script: bash with_cmake.sh

requirements:
  build:
    - {{ compiler("cxx") }}
    - {{ compiler("cuda") }}
    - {{ stdlib("c") }}
    - cmake
    - ninja
  host:
    - python
    - cuda-version {{ cuda_compiler_version }}
    - cuda-cudart-dev
  run:
    - python

test:
  imports:
    - gpu_filters
