package:
  name: stencilgen
  version: {{ GIT_DESCRIBE_TAG | replace("v", "") }}

source:
  # A whole repository in one file, so that the example needs no server; `git clone stencilgen.bundle` opens it.
  git_url: ./stencilgen.bundle
  # Its main branch has moved on to headers that ../smooth cannot use.
  git_rev: cd803cd02e760ff2d8c5d12243779a477794daf5

build:
  number: 0
  script:
    - mkdir -p "$PREFIX/bin"
    - $CXX $CXXFLAGS $LDFLAGS stencilgen.cpp -o "$PREFIX/bin/stencilgen"

requirements:
  build:
    - {{ compiler('cxx') }}

test:
  commands:
    - stencilgen identity 1 | grep 'identity_radius = 0'

about:
  summary: Generates unrolled stencils for host and device code
