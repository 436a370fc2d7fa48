format: 1
toolkit: conda
host_compiler: "14"
glibc: "2.17"
supported_architectures: [sm_50, sm_52, sm_53, sm_60, sm_61, sm_62, sm_70, sm_72, sm_75, sm_80, sm_86, sm_87, sm_89,
  sm_90, sm_90a, sm_100, sm_100a, sm_100f, sm_101, sm_101a, sm_101f, sm_103, sm_103a, sm_103f, sm_120, sm_120a,
  sm_120f, sm_121, sm_121a, sm_121f]
default_architectures: "7.5;8.0;8.6;9.0;10.0;12.0+PTX"
minimum_driver: "525.60.13"
bundled_driver: "575.51.03"
system_libraries: [libcuda.so.1, "libnvidia-*.so*", libnvcuvid.so.1, libnvoptix.so.1]
