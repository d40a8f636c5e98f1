/* The module: errors and sizing. Python has checked the range of every number. */

#include "native.h"

PyTypeObject *base_type, *handle_type, *digest_type;

PyObject *fail_with(bloomwire_status status, PyObject *message) {
  PyObject *errors = message == NULL ? NULL : PyImport_ImportModule("bloomwire._errors");
  PyObject *error =
      errors == NULL ? NULL : PyObject_CallMethod(errors, "BloomwireError", "sO", bloomwire_status_name(status), message);
  if (error != NULL) PyErr_SetObject((PyObject *)Py_TYPE(error), error);
  Py_XDECREF(error);
  Py_XDECREF(errors);
  Py_XDECREF(message);
  return NULL;
}

PyObject *fail(bloomwire_status status) {
  if (status == BLOOMWIRE_ERROR_OUT_OF_MEMORY) return PyErr_NoMemory();
  const char *text = status == BLOOMWIRE_ERROR_INVALID_HANDLE ? "the filter is closed" : bloomwire_strerror(status);
  return fail_with(status, PyUnicode_FromString(text));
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

PyObject *bool_or_fail(bloomwire_status status, bloomwire_status truth) {
  return status < 0 ? fail(status) : Py_NewRef(status == truth ? Py_True : Py_False);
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
  unsigned long long keys, bytes, max_keys;
  int is_bare;
  if (!PyArg_ParseTuple(args, "IKdKdIIKIp", &sizing.kind, &keys, &sizing.rate, &bytes,
                        &sizing.bits_per_key, &sizing.hashes, &sizing.generations, &max_keys,
                        &sizing.removable, &is_bare)) {
    return NULL;
  }
  sizing.keys = keys;
  sizing.bytes = bytes;
  sizing.max_keys = max_keys;
  bloomwire_geometry geometry;
  bloomwire_status status = (is_bare ? bloomwire_plan_bare : bloomwire_solve)(&sizing, &geometry);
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

static PyObject *geometry_bytes(PyObject *Py_UNUSED(module), PyObject *fields) {
  bloomwire_geometry geometry;
  if (!to_geometry(fields, &geometry)) return NULL;
  return PyLong_FromUnsignedLongLong(bloomwire_geometry_bytes(&geometry));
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

static PyObject *supports(PyObject *Py_UNUSED(module), PyObject *args) {
  unsigned int kind, ability;
  if (!PyArg_ParseTuple(args, "II", &kind, &ability)) return NULL;
  return bool_or_fail(bloomwire_kind_supports(kind, ability), 1);
}

static PyObject *file_len(PyObject *Py_UNUSED(module), PyObject *args) {
  const char *header;
  Py_ssize_t len;
  uint64_t whole;
  if (!PyArg_ParseTuple(args, "y#", &header, &len)) return NULL;
  bloomwire_status status = bloomwire_peek_file_len(header, (size_t)len, &whole);
  return status < 0 ? fail(status) : PyLong_FromUnsignedLongLong(whole);
}

/* (file[, public key]): the serial, after checking the signature if there is a key. */
static PyObject *serial(PyObject *Py_UNUSED(module), PyObject *args) {
  Py_buffer file;
  const char *key = NULL;
  Py_ssize_t key_len = 0;
  uint64_t number;
  if (!PyArg_ParseTuple(args, "y*|y#", &file, &key, &key_len)) return NULL;
  bloomwire_status status = key == NULL ? bloomwire_peek_serial(file.buf, (size_t)file.len, &number)
                                        : bloomwire_verify_signature(file.buf, (size_t)file.len, key, (size_t)key_len, &number);
  PyBuffer_Release(&file);
  return status < 0 ? fail(status) : PyLong_FromUnsignedLongLong(number);
}

static bool give(PyObject *module, const char *name, PyObject *value) {
  int outcome = PyModule_AddObjectRef(module, name, value);
  Py_XDECREF(value);
  return outcome == 0;
}

/* Makes a type once for the process, whichever interpreter imports it first. */
static bool add_type(PyObject *module, PyTypeObject **type, PyType_Spec *spec, PyTypeObject *base) {
  if (*type == NULL) *type = (PyTypeObject *)PyType_FromSpecWithBases(spec, (PyObject *)base);
  return *type != NULL && PyModule_AddType(module, *type) == 0;
}

static int populate(PyObject *module) {
  bool done = add_type(module, &base_type, &base_spec, NULL) &&
              add_type(module, &handle_type, &handle_spec, base_type) &&
              add_type(module, &digest_type, &digest_spec, NULL) &&
              PyModule_AddFunctions(module, round_functions) == 0 &&
              give(module, "VERSION", PyUnicode_FromString(bloomwire_version())) &&
              PyModule_AddIntMacro(module, CONTAINS) == 0 &&
              PyModule_AddIntMacro(module, INSERT) == 0 &&
              PyModule_AddIntMacro(module, INSERT_REPORTING) == 0 &&
              PyModule_AddIntMacro(module, EXCLUDE) == 0 &&
              PyModule_AddIntMacro(module, SEARCH) == 0 &&
              PyModule_AddIntMacro(module, HASH) == 0;
  return done ? 0 : -1;
}

static PyMethodDef functions[] = {
    {"solve", solve, METH_VARARGS, NULL},
    {"textbook", textbook, METH_VARARGS, NULL},
    {"geometry_bytes", geometry_bytes, METH_O, NULL},
    {"bytes_at", bytes_at, METH_VARARGS, NULL},
    {"rate_at", rate_at, METH_VARARGS, NULL},
    {"supports", supports, METH_VARARGS, NULL},
    {"file_len", file_len, METH_VARARGS, NULL},
    {"serial", serial, METH_VARARGS, NULL},
    {"before_fork", before_fork, METH_NOARGS, NULL},
    {"after_fork_in_parent", after_fork_in_parent, METH_NOARGS, NULL},
    {"after_fork_in_child", after_fork_in_child, METH_NOARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static PyModuleDef_Slot slots[] = {{Py_mod_exec, (void *)populate}, {0, NULL}};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "bloomwire._native",
                                 .m_methods = functions, .m_slots = slots};

PyMODINIT_FUNC PyInit__native(void) { return PyModuleDef_Init(&definition); }
