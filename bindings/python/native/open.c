/* Opening and closing. A filter is made on the stack, where no other thread can reach it, and then
 * moved into the handle. */

#include "native.h"

void release(Handle *self) {
  await_access(self, WRITE);
  bloomwire_free(&self->filter);
  bloomwire_concurrent_free(&self->shared);
  bloomwire_builder_free(&self->builder);
  self->role = CLOSED;
  self->hasher = (bloomwire_hasher){0};
  self->rules = (bloomwire_options){0};
}

PyObject *close_handle(Handle *self, PyObject *Py_UNUSED(unused)) {
  release(self);
  return Py_NewRef(Py_None);
}

static void note_rules(Handle *self, const bloomwire_info *info) {
  self->has_secret = info->has_secret;
  self->rules = (bloomwire_options){
      .hash = info->hash,       .seed = info->seed,             .ignore_case = info->ignore_case,
      .prefix = info->prefix,   .key_length = info->key_length, .key_type = info->key_type,
      .unicode = info->unicode, .verbatim = info->verbatim};
}

PyObject *adopt(Handle *self, bloomwire_status status, const bloomwire_filter *made) {
  if (status < 0) return fail(status);
  release(self);
  self->role = PLAIN;
  self->filter = *made;
  bloomwire_info info = BLOOMWIRE_INFO_INIT;
  status = bloomwire_get_info(made, &info);
  note_rules(self, &info);
  return none_or_fail(status < 0 ? status : bloomwire_hasher_of(&self->hasher, made));
}

bloomwire_status assume(Handle *self, enum Role role, const bloomwire_options *options) {
  release(self);
  self->role = role;
  self->has_secret = options->secret != NULL;
  self->rules = *options;
  self->rules.secret = NULL;
  if (options->hash == BLOOMWIRE_HASH_MIX64) self->rules.key_length = 8, self->rules.verbatim = 1;
  return bloomwire_hasher_init(&self->hasher, options);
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

int to_options(PyObject *object, void *out) {
  bloomwire_options options = BLOOMWIRE_OPTIONS_INIT;
  unsigned long long seed = 0;
  int parsed = PyArg_Parse(object, "(IKIIIIIIO&)", &options.hash, &seed, &options.ignore_case, &options.prefix,
                           &options.key_length, &options.key_type, &options.unicode, &options.verbatim,
                           to_secret, &options.secret);
  options.seed = seed;
  *(bloomwire_options *)out = options;
  return parsed;
}

static PyObject *adopt_concurrent(Handle *self, const bloomwire_concurrent *made) {
  release(self);
  self->role = SHARED;
  self->shared = *made;
  bloomwire_info info = BLOOMWIRE_INFO_INIT;
  bloomwire_status status = bloomwire_concurrent_get_info(made, &info);
  note_rules(self, &info);
  return none_or_fail(status < 0 ? status : bloomwire_concurrent_hasher(&self->hasher, made));
}

/* (geometry, options). */
PyObject *open_concurrent(Handle *self, PyObject *args) {
  bloomwire_geometry geometry;
  bloomwire_options options;
  if (!PyArg_ParseTuple(args, "O&O&", to_geometry, &geometry, to_options, &options)) return NULL;
  bloomwire_concurrent made;
  bloomwire_status status = bloomwire_concurrent_create(&made, &geometry, &options);
  return status < 0 ? fail(status) : adopt_concurrent(self, &made);
}

/* (path, geometry or None, options). */
PyObject *open_shared(Handle *self, PyObject *args) {
  const char *path;
  PyObject *given;
  bloomwire_geometry geometry;
  bloomwire_options options;
  if (!PyArg_ParseTuple(args, "yOO&", &path, &given, to_options, &options)) return NULL;
  if (given != Py_None && !to_geometry(given, &geometry)) return NULL;
  bloomwire_concurrent made;
  bloomwire_status status;
  int cause;
  Py_BEGIN_ALLOW_THREADS
  status = bloomwire_shared_open(&made, path, given == Py_None ? NULL : &geometry, &options);
  cause = errno;
  Py_END_ALLOW_THREADS
  return status < 0 ? fail_at(status, cause, PyTuple_GetItem(args, 0)) : adopt_concurrent(self, &made);
}

/* (geometry, options[, payload]): an empty filter, or a copy of a bare payload. */
PyObject *open_empty(Handle *self, PyObject *args) {
  bloomwire_geometry geometry;
  bloomwire_options options;
  Py_buffer payload = {0};
  if (!PyArg_ParseTuple(args, "O&O&|y*", to_geometry, &geometry, to_options, &options, &payload)) return NULL;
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
  if (!PyArg_ParseTuple(args, "O!p", base_type, &source, &classic)) return NULL;
  await_access(source, READ);
  bloomwire_filter made;
  bloomwire_status status = source->role == SHARED ? bloomwire_concurrent_snapshot(&made, &source->shared, NULL, 0)
                            : classic              ? bloomwire_to_classic(&made, &source->filter, NULL, 0)
                                                   : bloomwire_copy(&made, &source->filter);
  return adopt(self, status, &made);
}
