package:
  name: @NAME@
  version: "@VERSION@"

source:
  path: @SOURCE@

build:
  number: 0
  script: python -m pip install . --no-deps --no-build-isolation

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
  host:
    - python
    - pip
    @BACKEND@
  # Add the project's dependencies by their conda names. --cuda and --rocm add the toolkit's runtime.
  run:
    - python

tests:
  - python:
      imports:
        - @MODULE@
