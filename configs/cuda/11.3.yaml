format: 1
toolkit: image
image: nvidia/cuda:11.3.1-devel-rockylinux8
host_compiler: "9"
glibc: "2.17"
supported_architectures: [sm_35, sm_37, sm_50, sm_52, sm_53, sm_60, sm_61, sm_62, sm_70, sm_72, sm_75, sm_80, sm_86]
default_architectures: "6.0;7.0;7.5;8.0;8.6+PTX"
minimum_driver: "450.80.02"
bundled_driver: "465.19.01"
system_libraries: [libcuda.so.1, "libnvidia-*.so*", libnvcuvid.so.1, libnvoptix.so.1]
