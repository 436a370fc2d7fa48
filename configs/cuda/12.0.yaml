format: 1
toolkit: conda
host_compiler: "12"
glibc: "2.17"
supported_architectures:
  [sm_50, sm_52, sm_53, sm_60, sm_61, sm_62, sm_70, sm_72, sm_75, sm_80, sm_86, sm_87, sm_89, sm_90, sm_90a]
default_architectures: "7.0;7.5;8.0;8.6;9.0+PTX"
minimum_driver: "525.60.13"
bundled_driver: "525.60.13"
system_libraries: [libcuda.so.1, "libnvidia-*.so*", libnvcuvid.so.1, libnvoptix.so.1]
