package:
  name: shifts-demo
  version: 1.0.0

source:
  path: src

build:
  noarch: generic
  script:
    - install -D shifts-demo "$PREFIX/bin/shifts-demo"
    - install -D -m 644 pixel.mlir "$PREFIX/share/shifts/pixel.mlir"

requirements:
  run:
    - shifts-opt

about:
  summary: Shows what shifts-opt makes of a pixel's address
