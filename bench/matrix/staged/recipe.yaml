# rattler-build tuned by hand: the kernels are compiled once for all Pythons, through ccache.
recipe:
  name: gpu-filters
  version: "1.0"

source:
  path: ../src

outputs:
  - staging:
      name: kernels
    requirements:
      build:
        - ${{ compiler("cxx") }}
        - ${{ compiler("cuda") }}
        - ${{ stdlib("c") }}
        - ccache
        - cmake
        - ninja
      host:
        - cuda-version ${{ cuda_compiler_version }}.*
        - cuda-cudart-dev
    build:
      script:
        env:
          CCACHE_DIR: ${{ env.get("CCACHE_DIR") }}
          CCACHE_COMPILERCHECK: content
          CCACHE_NOHASHDIR: "1"
        content:
          - export CCACHE_BASEDIR=$(dirname "$SRC_DIR")
          - cmake -S kernels -B built -G Ninja $CMAKE_ARGS -DCMAKE_BUILD_TYPE=Release
            -DCMAKE_CUDA_ARCHITECTURES='80-real;90' -DCMAKE_CUDA_COMPILER_LAUNCHER=ccache
          - cmake --build built --parallel "$CPU_COUNT"

  - package:
      name: gpu-filters
    inherit: kernels
    build:
      script: bash with_cmake.sh "-DBUILT_KERNELS=$SRC_DIR/built/libkernels.a;cudart"
    requirements:
      build:
        - ${{ compiler("cxx") }}
        - ${{ stdlib("c") }}
        - cmake
        - ninja
      host:
        - python
        - cuda-version ${{ cuda_compiler_version }}.*
        - cuda-cudart-dev
      run:
        - python
    tests:
      - python:
          imports: [gpu_filters]
          pip_check: false
