format: 1
toolkit: image
image: rocm/dev-almalinux-8:6.4.1-complete
host_compiler: "13"
glibc: "2.28"
supported_architectures: [gfx803, gfx900, gfx902, gfx904, gfx906, gfx908, gfx909, gfx90a, gfx90c, gfx942, gfx1010,
  gfx1011, gfx1012, gfx1013, gfx1030, gfx1031, gfx1032, gfx1033, gfx1034, gfx1035, gfx1036, gfx1100, gfx1101, gfx1102,
  gfx1103, gfx1150, gfx1151, gfx1152, gfx1200, gfx1201]
default_architectures: "gfx908;gfx90a;gfx942;gfx1030;gfx1100;gfx1101;gfx1200;gfx1201"
system_libraries: ["libamdhip64.so*", "libamd_*.so*", "libhsa-*.so*", "libhip*.so*", "libroc*.so*", "librccl.so*",
  "libMIOpen.so*", "libmigraphx*.so*"]
