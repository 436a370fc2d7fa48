# NVIDIA's wheels, and the libraries in each.
#
# For CUDA 11 and 12 a project's name ends in -cu11 or -cu12 and its libraries are in nvidia/FOLDER/lib. From CUDA 13
# on the name has no suffix and they are in nvidia/cu13/lib, except where `separate` keeps the old way.
# A wheel's version is that of its libraries, or with `toolkit_version` that of CUDA. `since` is the first CUDA that
# has the wheel; for an older one the libraries are bundled.
- {project: nvidia-cuda-runtime, folder: cuda_runtime, libraries: [libcudart.so.*], toolkit_version: true}
- {project: nvidia-cuda-nvrtc, folder: cuda_nvrtc, libraries: [libnvrtc.so.*, libnvrtc-builtins.so.*], toolkit_version: true}
- {project: nvidia-cuda-cupti, folder: cuda_cupti, libraries: [libcupti.so.*, libnvperf_*.so], toolkit_version: true}
- {project: nvidia-nvjitlink, folder: nvjitlink, libraries: [libnvJitLink.so.*], toolkit_version: true, since: 12}
- {project: nvidia-nvfatbin, folder: nvfatbin, libraries: [libnvfatbin.so.*], toolkit_version: true, since: 12}
- {project: nvidia-nvtx, folder: nvtx, libraries: [libnvToolsExt.so.*, libnvtx3interop.so.*], toolkit_version: true}
- {project: nvidia-cublas, folder: cublas, libraries: [libcublas.so.*, libcublasLt.so.*, libnvblas.so.*]}
- {project: nvidia-cufft, folder: cufft, libraries: [libcufft.so.*, libcufftw.so.*]}
- {project: nvidia-cufile, folder: cufile, libraries: [libcufile.so.*, libcufile_rdma.so.*], since: 12}
- {project: nvidia-curand, folder: curand, libraries: [libcurand.so.*]}
- {project: nvidia-cusolver, folder: cusolver, libraries: [libcusolver.so.*, libcusolverMg.so.*]}
- {project: nvidia-cusparse, folder: cusparse, libraries: [libcusparse.so.*]}
- {project: nvidia-npp, folder: npp, libraries: [libnpp*.so.*]}
- {project: nvidia-nvjpeg, folder: nvjpeg, libraries: [libnvjpeg.so.*]}
- {project: nvidia-cudnn, folder: cudnn, libraries: [libcudnn.so.*, libcudnn_*.so.*], separate: true}
- {project: nvidia-nccl, folder: nccl, libraries: [libnccl.so.*], separate: true}
- {project: nvidia-nvshmem, folder: nvshmem, libraries: [libnvshmem_host.so.*], separate: true}
