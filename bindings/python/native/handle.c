/* The methods of `Handle`. Those that Python need not wrap are public as they stand. */

#include "native.h"

static PyObject *handle_new(PyTypeObject *type, PyObject *Py_UNUSED(args), PyObject *Py_UNUSED(names)) {
  Handle *self = (Handle *)PyType_GenericAlloc(type, 0);
  if (self != NULL && (self->busy = PyThread_allocate_lock()) == NULL) {
    Py_DECREF(self);
    return PyErr_NoMemory();
  }
  return (PyObject *)self;
}

static void handle_dealloc(Handle *self) {
  PyTypeObject *type = Py_TYPE((PyObject *)self);
  bloomwire_free(&self->filter);
  if (self->busy != NULL) PyThread_free_lock(self->busy);
  ((freefunc)PyType_GetSlot(type, Py_tp_free))(self);
  Py_DECREF(type);
}

static PyObject *bool_or_fail(bloomwire_status status, bloomwire_status truth) {
  return status < 0 ? fail(status) : Py_NewRef(status == truth ? Py_True : Py_False);
}

/* The filter, once it may be used. Other arguments of the same call must not run Python code. */
static const bloomwire_filter *readable(Handle *self) {
  if (self->detached != 0) await_access(self, READ);
  return &self->filter;
}

static bloomwire_filter *writable(Handle *self) {
  if (self->detached != 0) await_access(self, WRITE);
  return &self->filter;
}

/* Single keys. */

static int contains(Handle *self, PyObject *object) {
  Key key;
  if (!key_from(self, object, &key)) return -1;
  bloomwire_status status = bloomwire_contains(readable(self), key.data, key.len);
  key_release(&key);
  if (status >= 0) return status;
  fail(status);
  return -1;
}

static PyObject *add(Handle *self, PyObject *object) {
  Key key;
  if (!key_from(self, object, &key)) return NULL;
  bloomwire_status status = bloomwire_insert(writable(self), key.data, key.len);
  key_release(&key);
  return bool_or_fail(status, BLOOMWIRE_ABSENT);
}

static PyObject *remove_key(Handle *self, PyObject *object) {
  Key key;
  if (!key_from(self, object, &key)) return NULL;
  bloomwire_status status = bloomwire_remove(writable(self), key.data, key.len);
  key_release(&key);
  return bool_or_fail(status, BLOOMWIRE_MAYBE);
}

static PyObject *count(Handle *self, PyObject *object) {
  Key key;
  uint32_t most;
  if (!key_from(self, object, &key)) return NULL;
  bloomwire_status status = bloomwire_count(readable(self), key.data, key.len, &most);
  key_release(&key);
  return status < 0 ? fail(status) : PyLong_FromUnsignedLong(most);
}

static PyObject *contains_prefix(Handle *self, PyObject *prefix) {
  char *data;
  Py_ssize_t len;
  if (PyBytes_AsStringAndSize(prefix, &data, &len) < 0) return NULL;
  return bool_or_fail(bloomwire_contains_prefix(readable(self), data, (size_t)len), BLOOMWIRE_MAYBE);
}

/* The whole filter. */

static PyObject *turn(Handle *self, PyObject *Py_UNUSED(unused)) {
  return none_or_fail(bloomwire_turn(writable(self)));
}

static PyObject *clear(Handle *self, PyObject *Py_UNUSED(unused)) {
  return none_or_fail(bloomwire_clear(writable(self)));
}

static PyObject *fold(Handle *self, PyObject *args) {
  double rate;
  if (!PyArg_ParseTuple(args, "d:fold", &rate)) return NULL;
  return none_or_fail(bloomwire_fold(writable(self), rate));
}

static PyObject *fold_to(Handle *self, PyObject *args) {
  unsigned long long bytes;
  if (!PyArg_ParseTuple(args, "K", &bytes)) return NULL;
  return none_or_fail(bloomwire_fold_to(writable(self), bytes));
}

static PyObject *estimated_keys(Handle *self, PyObject *Py_UNUSED(unused)) {
  double keys;
  return float_or_fail(bloomwire_estimated_keys(readable(self), &keys), &keys);
}

static PyObject *estimated_rate(Handle *self, PyObject *Py_UNUSED(unused)) {
  double rate;
  return float_or_fail(bloomwire_estimated_rate(readable(self), &rate), &rate);
}

static PyObject *is_overfull(Handle *self, PyObject *Py_UNUSED(unused)) {
  return bool_or_fail(bloomwire_is_overfull(readable(self)), 1);
}

/* Two filters. */

int to_handle(PyObject *object, void *out) {
  for (PyTypeObject *type = Py_TYPE(object); type != NULL; type = PyType_GetSlot(type, Py_tp_base)) {
    if (PyType_GetSlot(type, Py_tp_dealloc) == (void *)handle_dealloc) {
      *(Handle **)out = (Handle *)object;
      return 1;
    }
  }
  PyErr_Format(PyExc_TypeError, "expected a Filter, not %R", Py_TYPE(object));
  return 0;
}

static void await_both(Handle *self, Access access, Handle *other) {
  do {
    await_access(self, access);
  } while (await_access(other, READ));
}

typedef bloomwire_status Combine(bloomwire_filter *, const bloomwire_filter *);
typedef bloomwire_status Estimate(const bloomwire_filter *, const bloomwire_filter *, double *);

static PyObject *combine(Handle *self, PyObject *object, Combine *call) {
  Handle *other;
  if (!to_handle(object, &other)) return NULL;
  await_both(self, WRITE, other);
  if (other != self) return none_or_fail(call(&self->filter, &other->filter));
  bloomwire_filter copy; /* C takes two different handles */
  bloomwire_status status = bloomwire_copy(&copy, &self->filter);
  if (status == BLOOMWIRE_OK) status = call(&self->filter, &copy);
  bloomwire_free(&copy);
  return none_or_fail(status);
}

static PyObject *estimate(Handle *self, PyObject *object, Estimate *call) {
  Handle *other;
  double keys;
  if (!to_handle(object, &other)) return NULL;
  await_both(self, READ, other);
  return float_or_fail(call(&self->filter, &other->filter, &keys), &keys);
}

static PyObject *unite(Handle *self, PyObject *other) { return combine(self, other, bloomwire_union); }

static PyObject *intersect(Handle *self, PyObject *other) {
  return combine(self, other, bloomwire_intersect);
}

static PyObject *estimated_union(Handle *self, PyObject *other) {
  return estimate(self, other, bloomwire_estimated_union);
}

static PyObject *estimated_intersection(Handle *self, PyObject *other) {
  return estimate(self, other, bloomwire_estimated_intersection);
}

/* Parameters and bytes. Making a bytes object runs no Python code; making a tuple can. */

static PyObject *describe(Handle *self, PyObject *Py_UNUSED(unused)) {
  bloomwire_info info = BLOOMWIRE_INFO_INIT;
  bloomwire_status status = bloomwire_get_info(readable(self), &info);
  if (status < 0) return fail(status);
  size_t file_len = bloomwire_file_len(&self->filter);
  PyObject *metadata = PyBytes_FromStringAndSize(info.metadata, (Py_ssize_t)info.metadata_len);
  if (metadata == NULL) return NULL;
  return Py_BuildValue("{sNs(IKIIII)sIsIsnsN}", "geometry", from_geometry(&info.geometry), "options",
                       info.hash, (unsigned long long)info.seed, info.ignore_case, info.prefix,
                       info.key_length, info.key_type, "has_secret", info.has_secret, "layers",
                       info.layers, "file_len", (Py_ssize_t)file_len, "metadata", metadata);
}

/* (start, most): a copy of part of the payload. */
static PyObject *payload(Handle *self, PyObject *args) {
  unsigned long long start, most;
  if (!PyArg_ParseTuple(args, "KK", &start, &most)) return NULL;
  bloomwire_info info = BLOOMWIRE_INFO_INIT;
  bloomwire_status status = bloomwire_get_info(readable(self), &info);
  if (status < 0) return fail(status);
  start = Py_MIN(start, info.payload_len);
  most = Py_MIN(most, info.payload_len - start);
  return PyBytes_FromStringAndSize((const char *)info.payload + start, (Py_ssize_t)most);
}

static PyObject *set_metadata(Handle *self, PyObject *metadata) {
  char *data;
  Py_ssize_t len;
  if (PyBytes_AsStringAndSize(metadata, &data, &len) < 0) return NULL;
  return none_or_fail(bloomwire_set_metadata(writable(self), data, (size_t)len));
}

static PyObject *to_bytes(Handle *self, PyObject *Py_UNUSED(unused)) {
  size_t len = bloomwire_file_len(readable(self));
  PyObject *file = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)len);
  if (file == NULL) return NULL;
  bloomwire_status status = bloomwire_write(&self->filter, PyBytes_AsString(file), len);
  if (status == BLOOMWIRE_OK) return file;
  Py_DECREF(file);
  return fail(status);
}

static PyObject *save(Handle *self, PyObject *object) {
  const char *path;
  if (!PyArg_Parse(object, "y", &path)) return NULL;
  PyThreadState *state = detach(self, READ);
  bloomwire_status status = bloomwire_save(&self->filter, path);
  int cause = errno;
  attach(self, state);
  return status < 0 ? fail_at(status, cause, object) : Py_NewRef(Py_None);
}

#define PUBLIC(name, function, flags, parameters, doc) \
  {name, (PyCFunction)function, flags, name "($self" parameters ", /)\n--\n\n" doc}
#define PRIVATE(name, function, flags) {name, (PyCFunction)function, flags, NULL}

static PyMethodDef methods[] = {
    PUBLIC("add", add, METH_O, ", key", "Adds a key, and tells whether it tested absent before."),
    PUBLIC("remove", remove_key, METH_O, ", key",
           "Undoes one add in a counting filter, and tells whether it did.\n\n"
           "Remove only keys that were added: removing a false positive can make others absent."),
    PUBLIC("count", count, METH_O, ", key",
           "An upper bound on a key's adds less its removals; 2**32 - 1 once its counters stick."),
    PUBLIC("turn", turn, METH_NOARGS, "", "Makes a window forget its oldest generation now."),
    PUBLIC("clear", clear, METH_NOARGS, "", "Forgets every key."),
    PUBLIC("fold", fold, METH_VARARGS, ", rate",
           "Shrinks the filter as far as keeps its estimated rate within `rate`."),
    PUBLIC("estimated_keys", estimated_keys, METH_NOARGS, "",
           "The number of different keys, estimated from the bits."),
    PUBLIC("estimated_rate", estimated_rate, METH_NOARGS, "",
           "The false-positive rate now, estimated from the bits."),
    PUBLIC("is_overfull", is_overfull, METH_NOARGS, "",
           "Whether the filter clearly holds more keys than it was planned for."),
    PUBLIC("estimated_union", estimated_union, METH_O, ", other",
           "The estimated number of keys in either filter."),
    PUBLIC("estimated_intersection", estimated_intersection, METH_O, ", other",
           "The estimated number of keys in both filters."),
    PUBLIC("to_bytes", to_bytes, METH_NOARGS, "", "The filter's file."),
    PUBLIC("close", close_handle, METH_NOARGS, "", "Releases the memory now. Later use raises."),
    PRIVATE("_open_empty", open_empty, METH_VARARGS),
    PRIVATE("_open_bytes", open_bytes, METH_VARARGS),
    PRIVATE("_open_path", open_path, METH_VARARGS),
    PRIVATE("_open_copy", open_copy, METH_VARARGS),
    PRIVATE("_run_buffers", run_buffers, METH_VARARGS),
    PRIVATE("_run_iterable", run_iterable, METH_VARARGS),
    PRIVATE("_run_padded", run_padded, METH_VARARGS),
    PRIVATE("_contains_prefix", contains_prefix, METH_O),
    PRIVATE("_fold_to", fold_to, METH_VARARGS),
    PRIVATE("_union", unite, METH_O),
    PRIVATE("_intersect", intersect, METH_O),
    PRIVATE("_describe", describe, METH_NOARGS),
    PRIVATE("_payload", payload, METH_VARARGS),
    PRIVATE("_set_metadata", set_metadata, METH_O),
    PRIVATE("_save", save, METH_O),
    {NULL, NULL, 0, NULL},
};

static PyType_Slot slots[] = {
    {Py_tp_new, (void *)handle_new},
    {Py_tp_dealloc, (void *)handle_dealloc},
    {Py_tp_methods, methods},
    {Py_sq_contains, (void *)contains},
    {0, NULL},
};

PyType_Spec handle_spec = {"bloomwire._native.Handle", sizeof(Handle), 0,
                           Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots};
