format: 1
toolkit: image
image: nvcr.io/nvidia/cuda:10.2-devel-ubuntu18.04
host_compiler: "8"
glibc: "2.17"
supported_architectures: [sm_30, sm_32, sm_35, sm_37, sm_50, sm_52, sm_53, sm_60, sm_61, sm_62, sm_70, sm_72, sm_75]
default_architectures: "5.0;6.0;7.0;7.5+PTX"
minimum_driver: "440.33"
bundled_driver: "440.33.01"
system_libraries: [libcuda.so.1, "libnvidia-*.so*", libnvcuvid.so.1, libnvoptix.so.1]
