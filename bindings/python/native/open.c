/* Opening and closing. A filter is made on the stack, where no other thread can reach it, and then
 * moved into the handle. */

#include "native.h"

static PyObject *adopt(Handle *self, bloomwire_status status, const bloomwire_filter *made) {
  if (status < 0) return fail(status);
  bloomwire_info info = BLOOMWIRE_INFO_INIT;
  bloomwire_get_info(made, &info);
  await_access(self, WRITE);
  bloomwire_free(&self->filter);
  self->filter = *made;
  self->key_type = info.key_type;
  self->key_length = info.key_length;
  return Py_NewRef(Py_None);
}

PyObject *close_handle(Handle *self, PyObject *Py_UNUSED(unused)) {
  static const bloomwire_filter closed;
  return adopt(self, BLOOMWIRE_OK, &closed);
}

static int to_secret(PyObject *object, void *out) {
  const uint8_t **secret = out;
  *secret = NULL;
  if (object == Py_None) return 1;
  if (!PyBytes_Check(object)) {
    PyErr_Format(PyExc_TypeError, "secret must be bytes, not %R", Py_TYPE(object));
  } else if (PyBytes_Size(object) != BLOOMWIRE_SECRET_BYTES) {
    PyErr_Format(PyExc_ValueError, "secret must be %d bytes, not %zd", BLOOMWIRE_SECRET_BYTES,
                 PyBytes_Size(object));
  } else {
    *secret = (const uint8_t *)PyBytes_AsString(object);
  }
  return *secret != NULL;
}

/* (geometry, options, secret[, payload]): an empty filter, or a copy of a bare payload. */
PyObject *open_empty(Handle *self, PyObject *args) {
  bloomwire_geometry geometry;
  bloomwire_options options = BLOOMWIRE_OPTIONS_INIT;
  unsigned long long seed;
  Py_buffer payload = {0};
  if (!PyArg_ParseTuple(args, "O&(IKIIII)O&|y*", to_geometry, &geometry, &options.hash, &seed,
                        &options.ignore_case, &options.prefix, &options.key_length,
                        &options.key_type, to_secret, &options.secret, &payload)) {
    return NULL;
  }
  options.seed = seed;
  bloomwire_filter made, view;
  bloomwire_status status;
  if (payload.obj == NULL) {
    status = bloomwire_create(&made, &geometry, &options);
  } else {
    status = bloomwire_view_payload(&view, &geometry, &options, payload.buf, (size_t)payload.len);
    if (status == BLOOMWIRE_OK) status = bloomwire_copy(&made, &view);
    bloomwire_free(&view);
    PyBuffer_Release(&payload);
  }
  return adopt(self, status, &made);
}

/* (file, secret). */
PyObject *open_bytes(Handle *self, PyObject *args) {
  Py_buffer file;
  const uint8_t *secret;
  if (!PyArg_ParseTuple(args, "y*O&", &file, to_secret, &secret)) return NULL;
  bloomwire_filter made;
  bloomwire_status status = bloomwire_from_bytes(&made, file.buf, (size_t)file.len, secret);
  PyBuffer_Release(&file);
  return adopt(self, status, &made);
}

/* (path, secret, mmap, verify). */
PyObject *open_path(Handle *self, PyObject *args) {
  const char *path;
  const uint8_t *secret;
  int map, verify, cause;
  if (!PyArg_ParseTuple(args, "yO&pp", &path, to_secret, &secret, &map, &verify)) return NULL;
  bloomwire_filter made;
  bloomwire_status status;
  Py_BEGIN_ALLOW_THREADS
  status = !map     ? bloomwire_load(&made, path, secret)
           : verify ? bloomwire_map(&made, path, secret)
                    : bloomwire_map_unverified(&made, path, secret);
  cause = errno;
  Py_END_ALLOW_THREADS
  return status < 0 ? fail_at(status, cause, PyTuple_GetItem(args, 0)) : adopt(self, status, &made);
}

/* (source, as classic). */
PyObject *open_copy(Handle *self, PyObject *args) {
  Handle *source;
  int classic;
  if (!PyArg_ParseTuple(args, "O&p", to_handle, &source, &classic)) return NULL;
  await_access(source, READ);
  bloomwire_filter made;
  bloomwire_status status = classic ? bloomwire_to_classic(&made, &source->filter, NULL, 0)
                                    : bloomwire_copy(&made, &source->filter);
  return adopt(self, status, &made);
}
