# pkgbuild --rocm 5.2 --arch gfx90a,gfx1030 recipes/saxpy-hip
package:
  name: saxpy-hip
  version: "1.0"

source:
  path: src

build:
  skip: true  # [not rocm]
  script:
    - hipcc -O2 -shared -fPIC saxpy.hip -o saxpy_hip/libsaxpy.so
    - $PYTHON -m pip install . --no-deps --no-build-isolation

requirements:
  host:
    - pip
    - python
    - setuptools
  run:
    - python

test:
  imports:
    - saxpy_hip

about:
  summary: y = a * x + y on an AMD GPU
