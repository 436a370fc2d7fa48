#include <Python.h>

#include <exception>

#include "norm.hpp"

namespace {

PyObject* python_norm(PyObject* /*module*/, PyObject* sequence) {
  std::vector<double> values;
  const Py_ssize_t count = PySequence_Size(sequence);
  for (Py_ssize_t i = 0; i < count && !PyErr_Occurred(); ++i) {
    PyObject* item = PySequence_GetItem(sequence, i);
    if (item != nullptr) values.push_back(PyFloat_AsDouble(item));
    Py_XDECREF(item);
  }
  if (PyErr_Occurred()) return nullptr;
  try {
    return PyFloat_FromDouble(norm(values));
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
    return nullptr;
  }
}

PyMethodDef methods[] = {{"norm", python_norm, METH_O, "The Euclidean norm of a sequence of numbers."}, {}};
PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_core", nullptr, -1, methods};

}  // namespace

PyMODINIT_FUNC PyInit__core() {
  PyObject* module = PyModule_Create(&definition);
  if (module != nullptr && PyModule_AddIntConstant(module, "cuda_version", cuda_version()) != 0) Py_CLEAR(module);
  return module;
}
