/* A classic filter's bits, with no header or checksum. */

#include "native.h"

PyObject *bare(Handle *self, PyObject *Py_UNUSED(unused)) {
  size_t len = bloomwire_bare_len(readable(self));
  PyObject *bits = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)len);
  if (bits == NULL) return NULL;
  bloomwire_status status = bloomwire_write_bare(&self->filter, PyBytes_AsString(bits), len);
  if (status == BLOOMWIRE_OK) return bits;
  Py_DECREF(bits);
  return fail(status);
}

static PyObject *take(Handle *self, PyObject *object, bloomwire_status (*call)(bloomwire_filter *, const void *, size_t)) {
  Py_buffer bits;
  if (!PyArg_Parse(object, "y*", &bits)) return NULL;
  bloomwire_status status = call(writable(self), bits.buf, (size_t)bits.len);
  PyBuffer_Release(&bits);
  return none_or_fail(status);
}

PyObject *read_bare(Handle *self, PyObject *object) { return take(self, object, bloomwire_read_bare); }

PyObject *union_bare(Handle *self, PyObject *object) { return take(self, object, bloomwire_union_bare); }
