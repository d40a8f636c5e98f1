/* Static filters. A builder's handle never leaves `Filter._build`, so one thread uses it. */

#include "native.h"

/* (rate, options). */
PyObject *open_builder(Handle *self, PyObject *args) {
  double rate;
  bloomwire_options options;
  if (!PyArg_ParseTuple(args, "dO&", &rate, to_options, &options)) return NULL;
  bloomwire_status status = assume(self, BUILDER, &options);
  return none_or_fail(status < 0 ? status : bloomwire_builder_create(&self->builder, rate, &options));
}

/* (old). */
PyObject *open_amending(Handle *self, PyObject *args) {
  Handle *old;
  if (!PyArg_ParseTuple(args, "O!", handle_type, &old)) return NULL;
  release(self);
  bloomwire_status status = bloomwire_builder_create_amending(&self->builder, readable(old));
  if (status < 0) return fail(status);
  self->role = BUILDER;
  self->hasher = old->hasher;
  self->rules = old->rules;
  return Py_NewRef(Py_None);
}

/* (threads, directory or None, bytes). */
PyObject *limit_builder(Handle *self, PyObject *args) {
  unsigned int threads;
  PyObject *directory;
  unsigned long long bytes;
  const char *path = NULL;
  if (!PyArg_ParseTuple(args, "IOK", &threads, &directory, &bytes)) return NULL;
  if (directory != Py_None && !PyArg_Parse(directory, "y", &path)) return NULL;
  bloomwire_status status = bloomwire_builder_set_threads(&self->builder, threads);
  if (status == BLOOMWIRE_OK && path != NULL) status = bloomwire_builder_spill_to(&self->builder, path, bytes);
  return status < 0 ? fail_at(status, errno, directory) : Py_NewRef(Py_None);
}

PyObject *amendment(Handle *self, PyObject *Py_UNUSED(unused)) {
  bloomwire_amendment facts = {.size = sizeof facts};
  bloomwire_status status = bloomwire_get_amendment(readable(self), &facts);
  if (status != 1) return none_or_fail(status);
  return Py_BuildValue("(KKKN)", (unsigned long long)facts.bytes, (unsigned long long)facts.changes,
                       (unsigned long long)facts.dropped, PyBool_FromLong(facts.outgrown));
}

PyObject *open_built(Handle *self, PyObject *args) {
  Handle *source;
  if (!PyArg_ParseTuple(args, "O!", base_type, &source)) return NULL;
  bloomwire_filter made;
  bloomwire_status status;
  Py_BEGIN_ALLOW_THREADS
  status = bloomwire_builder_build(&source->builder, &made);
  Py_END_ALLOW_THREADS
  return adopt(self, status, &made);
}

PyObject *is_exact(Handle *self, PyObject *Py_UNUSED(unused)) {
  return bool_or_fail(bloomwire_is_exact(readable(self)), 1);
}

/* Key i of a batch that the library has accepted, as an int or bytes. */
static PyObject *key_at(const bloomwire_keys *keys, size_t i) {
  const char *data = keys->data;
  const uint32_t *narrow = keys->offsets;
  const uint64_t *wide = keys->offsets;
  switch (keys->layout) {
    case BLOOMWIRE_KEYS_U64:
      return PyLong_FromLongLong(((const int64_t *)keys->data)[i]);
    case BLOOMWIRE_KEYS_FIXED:
      return PyBytes_FromStringAndSize(data + i * keys->len, (Py_ssize_t)keys->len);
    case BLOOMWIRE_KEYS_OFFSETS32:
      return PyBytes_FromStringAndSize(data + narrow[i], (Py_ssize_t)(narrow[i + 1] - narrow[i]));
    case BLOOMWIRE_KEYS_OFFSETS64:
      return PyBytes_FromStringAndSize(data + wide[i], (Py_ssize_t)(wide[i + 1] - wide[i]));
    default:
      return PyUnicode_FromString("a digest or a tuple");
  }
}

bool name_conflict(Handle *self, const bloomwire_keys *keys) {
  bloomwire_digest wanted, *digests = PyMem_Calloc(keys->count + 1, sizeof *digests);
  size_t i = keys->count;
  if (digests != NULL && bloomwire_builder_conflict(&self->builder, &wanted) == 1 &&
      bloomwire_hasher_digest_batch(&self->hasher, keys, digests) == BLOOMWIRE_OK) {
    for (i = 0; i < keys->count && digests[i].opaque != wanted.opaque;) i++;
  }
  PyMem_Free(digests);
  if (i == keys->count) return false;
  PyObject *key = key_at(keys, i);
  if (key != NULL) fail_with(BLOOMWIRE_ERROR_CONFLICT, PyUnicode_FromFormat("%s: %R", bloomwire_strerror(BLOOMWIRE_ERROR_CONFLICT), key));
  Py_XDECREF(key);
  return true;
}
