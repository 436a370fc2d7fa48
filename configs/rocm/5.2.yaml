format: 1
toolkit: image
image: rocm/dev-ubuntu-20.04:5.2.3-complete
dockerfile: rocm-debian
host_compiler: "12"
glibc: "2.28"
supported_architectures: [gfx803, gfx900, gfx902, gfx904, gfx906, gfx908, gfx909, gfx90a, gfx90c, gfx1010, gfx1011,
  gfx1012, gfx1013, gfx1030, gfx1031, gfx1032, gfx1033, gfx1034, gfx1035]
default_architectures: "gfx906;gfx908;gfx90a;gfx1030"
system_libraries: ["libamdhip64.so*", "libamd_*.so*", "libhsa-*.so*", "libhip*.so*", "libroc*.so*", "librccl.so*",
  "libMIOpen.so*", "libmigraphx*.so*"]
