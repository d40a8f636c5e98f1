/* The module: errors, and sizing. Python has checked the range of every number. */

#include "native.h"

PyObject *fail(bloomwire_status status) {
  if (status == BLOOMWIRE_ERROR_OUT_OF_MEMORY) return PyErr_NoMemory();
  PyObject *errors = PyImport_ImportModule("bloomwire._errors");
  if (errors == NULL) return NULL;
  PyObject *error = PyObject_CallMethod(errors, "from_status", "is", status, bloomwire_strerror(status));
  if (error != NULL) PyErr_SetObject((PyObject *)Py_TYPE(error), error);
  Py_XDECREF(error);
  Py_DECREF(errors);
  return NULL;
}

PyObject *fail_at(bloomwire_status status, int cause, PyObject *path) {
  if (status != BLOOMWIRE_ERROR_IO) return fail(status);
  const char *name = PyBytes_AsString(path);
  if (name == NULL) return NULL;
#ifdef _WIN32
  (void)cause;
  return PyErr_SetFromWindowsErrWithFilename(0, name);
#else
  errno = cause;
  return PyErr_SetFromErrnoWithFilename(PyExc_OSError, name);
#endif
}

PyObject *none_or_fail(bloomwire_status status) {
  return status < 0 ? fail(status) : Py_NewRef(Py_None);
}

PyObject *float_or_fail(bloomwire_status status, const double *value) {
  return status < 0 ? fail(status) : PyFloat_FromDouble(*value);
}

int to_geometry(PyObject *object, void *out) {
  bloomwire_geometry geometry = {0};
  unsigned long long cells, capacity;
  if (!PyArg_Parse(object, "(IKIIKd)", &geometry.kind, &cells, &geometry.hashes,
                   &geometry.generations, &capacity, &geometry.rate)) {
    return 0;
  }
  geometry.cells = cells;
  geometry.capacity = capacity;
  *(bloomwire_geometry *)out = geometry;
  return 1;
}

PyObject *from_geometry(const bloomwire_geometry *geometry) {
  return Py_BuildValue("(IKIIKd)", geometry->kind, (unsigned long long)geometry->cells,
                       geometry->hashes, geometry->generations,
                       (unsigned long long)geometry->capacity, geometry->rate);
}

static PyObject *solve(PyObject *Py_UNUSED(module), PyObject *args) {
  bloomwire_sizing sizing = BLOOMWIRE_SIZING_INIT;
  unsigned long long keys, bytes;
  if (!PyArg_ParseTuple(args, "IKdKdII", &sizing.kind, &keys, &sizing.rate, &bytes,
                        &sizing.bits_per_key, &sizing.hashes, &sizing.generations)) {
    return NULL;
  }
  sizing.keys = keys;
  sizing.bytes = bytes;
  bloomwire_geometry geometry;
  bloomwire_status status = bloomwire_solve(&sizing, &geometry);
  return status < 0 ? fail(status) : from_geometry(&geometry);
}

static PyObject *textbook(PyObject *Py_UNUSED(module), PyObject *args) {
  unsigned long long keys;
  double rate;
  if (!PyArg_ParseTuple(args, "Kd", &keys, &rate)) return NULL;
  bloomwire_textbook_size size;
  bloomwire_status status = bloomwire_textbook(keys, rate, &size);
  if (status < 0) return fail(status);
  return Py_BuildValue("(KKdd)", (unsigned long long)size.bits, (unsigned long long)size.hashes,
                       size.bits_per_key, size.mib);
}

static PyObject *bytes_at(PyObject *Py_UNUSED(module), PyObject *args) {
  bloomwire_geometry geometry;
  unsigned long long keys;
  if (!PyArg_ParseTuple(args, "O&K", to_geometry, &geometry, &keys)) return NULL;
  uint64_t bytes;
  bloomwire_status status = bloomwire_geometry_bytes_at(&geometry, keys, &bytes);
  return status < 0 ? fail(status) : PyLong_FromUnsignedLongLong(bytes);
}

static PyObject *rate_at(PyObject *Py_UNUSED(module), PyObject *args) {
  bloomwire_geometry geometry;
  unsigned long long keys;
  if (!PyArg_ParseTuple(args, "O&K", to_geometry, &geometry, &keys)) return NULL;
  double rate;
  return float_or_fail(bloomwire_geometry_rate_at(&geometry, keys, &rate), &rate);
}

static int populate(PyObject *module) {
  PyObject *type = PyType_FromSpec(&handle_spec);
  int outcome = PyModule_AddObjectRef(module, "Handle", type);
  Py_XDECREF(type);
  return outcome < 0 ? -1 : PyModule_AddStringConstant(module, "VERSION", bloomwire_version());
}

static PyMethodDef functions[] = {
    {"solve", solve, METH_VARARGS, NULL},
    {"textbook", textbook, METH_VARARGS, NULL},
    {"bytes_at", bytes_at, METH_VARARGS, NULL},
    {"rate_at", rate_at, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static PyModuleDef_Slot slots[] = {{Py_mod_exec, (void *)populate}, {0, NULL}};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "bloomwire._native",
                                 .m_methods = functions, .m_slots = slots};

PyMODINIT_FUNC PyInit__native(void) { return PyModuleDef_Init(&definition); }
