#include <ATen/core/Tensor.h>
#include <ATen/ops/empty_like.h>
#include <Python.h>
#include <c10/cuda/CUDAException.h>
#include <c10/cuda/CUDAGuard.h>
#include <torch/library.h>

#include "shrink.hpp"

namespace {

at::Tensor soft_shrink(const at::Tensor& tensor, double threshold) {
  TORCH_CHECK(tensor.scalar_type() == at::kFloat, "expected float32, not ", tensor.scalar_type());
  const at::Tensor input = tensor.contiguous();
  at::Tensor output = at::empty_like(input);
  const float* from = input.data_ptr<float>();
  float* to = output.data_ptr<float>();
  if (input.is_cuda()) {
    const c10::cuda::CUDAGuard guard(input.device());
    launch_shrink(from, to, input.numel(), threshold, c10::cuda::getCurrentCUDAStream());
    C10_CUDA_KERNEL_LAUNCH_CHECK();
  } else {
    for (std::int64_t i = 0; i < input.numel(); ++i) to[i] = shrink(from[i], threshold);
  }
  return output;
}

PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_C", nullptr, -1, nullptr};

}  // namespace

TORCH_LIBRARY(soft_shrink, library) {
  library.def("apply", soft_shrink);
}

// The module is empty: importing it loads this library, which registers the operator.
PyMODINIT_FUNC PyInit__C() {
  return PyModule_Create(&definition);
}
