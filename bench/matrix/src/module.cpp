#include <Python.h>

#include "kernels/filters.h"

namespace {

template <int (*filter)(float*, int, int)>
PyObject* call(PyObject* /*module*/, PyObject* arguments) {
  Py_buffer buffer;
  int radius = 0;
  if (PyArg_ParseTuple(arguments, "w*i", &buffer, &radius) == 0) return nullptr;
  const int error = filter(static_cast<float*>(buffer.buf), static_cast<int>(buffer.len / sizeof(float)), radius);
  PyBuffer_Release(&buffer);
  if (error != 0) return PyErr_Format(PyExc_RuntimeError, "CUDA error %d", error);
  Py_RETURN_NONE;
}

PyMethodDef methods[] = {{"mean", call<filters::mean>, METH_VARARGS, nullptr},
                         {"variance", call<filters::variance>, METH_VARARGS, nullptr},
                         {"spread", call<filters::spread>, METH_VARARGS, nullptr},
                         {"median", call<filters::median>, METH_VARARGS, nullptr},
                         {"rank", call<filters::rank>, METH_VARARGS, nullptr},
                         {"softmax", call<filters::softmax>, METH_VARARGS, nullptr},
                         {"bilateral", call<filters::bilateral>, METH_VARARGS, nullptr},
                         {"slope", call<filters::slope>, METH_VARARGS, nullptr},
                         {}};
PyModuleDef definition{PyModuleDef_HEAD_INIT, "gpu_filters", "Sliding filters for arrays of float32.", 0, methods};

}  // namespace

PyMODINIT_FUNC PyInit_gpu_filters() {
  return PyModule_Create(&definition);
}
