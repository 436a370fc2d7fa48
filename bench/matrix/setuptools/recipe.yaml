package:
  name: gpu-filters
  version: "1.0"

source:
  path: ../src

build:
  script: python -m pip install --no-deps --no-build-isolation .

requirements:
  build:
    - ${{ compiler("cxx") }}
    - ${{ compiler("cuda") }}
    - ${{ stdlib("c") }}
  host:
    - python
    - cuda-version ${{ cuda_compiler_version }}.*
    - cuda-cudart-dev
    - pip
    - setuptools
  run:
    - python

tests:
  - python:
      imports: [gpu_filters]
      pip_check: false
