package:
  name: torch-benchmark
  version: 1.0.0

source:
  path: torch_benchmark.py

build:
  noarch: generic
  script: install -D torch_benchmark.py "$PREFIX/bin/torch-benchmark"

requirements:
  run:
    - pytorch ${{ torch }}.* ${{ "cuda*" if cuda else "cpu*" }}

about:
  summary: Times a few of PyTorch's operators
