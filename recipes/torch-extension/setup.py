from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

setup(
    packages=["soft_shrink"],
    # The architectures come from TORCH_CUDA_ARCH_LIST, which pkgbuild sets.
    ext_modules=[CUDAExtension("soft_shrink._C", ["csrc/operator.cpp", "csrc/kernel.cu"], depends=["csrc/shrink.hpp"])],
    cmdclass={"build_ext": BuildExtension},
)
