/* `Base` and `Handle`. The methods that Python need not wrap are public as they stand. */

#include "native.h"

static PyObject *handle_new(PyTypeObject *type, PyObject *Py_UNUSED(args), PyObject *Py_UNUSED(names)) {
  Handle *self = (Handle *)PyType_GenericAlloc(type, 0);
  if (self != NULL && !guard_init(self)) {
    Py_DECREF(self);
    return PyErr_NoMemory();
  }
  return (PyObject *)self;
}

static void handle_dealloc(Handle *self) {
  PyTypeObject *type = Py_TYPE((PyObject *)self);
  release(self);
  guard_free(self);
  ((freefunc)PyType_GetSlot(type, Py_tp_free))(self);
  Py_DECREF(type);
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

static bool to_handle(PyObject *object, Handle **out) {
  *out = (Handle *)object;
  if (PyObject_TypeCheck(object, handle_type)) return true;
  PyErr_Format(PyExc_TypeError, "expected a Filter, not %R", Py_TYPE(object));
  return false;
}

typedef bloomwire_status Combine(bloomwire_filter *, const bloomwire_filter *);
typedef bloomwire_status Estimate(const bloomwire_filter *, const bloomwire_filter *, double *);

static PyObject *combine(Handle *self, PyObject *object, Combine *call) {
  Handle *other;
  if (!to_handle(object, &other)) return NULL;
  await_both(self, self->role == SHARED ? READ : WRITE, other);
  if (self->role == SHARED) return none_or_fail(bloomwire_concurrent_union(&self->shared, &other->filter));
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

/* Whether the hashers, secrets included, and the payloads are the same. */
static PyObject *same_cells(Handle *self, PyObject *object) {
  Handle *other;
  if (!to_handle(object, &other)) return NULL;
  await_both(self, READ, other);
  bloomwire_info a = BLOOMWIRE_INFO_INIT, b = BLOOMWIRE_INFO_INIT;
  bloomwire_status status = bloomwire_get_info(&self->filter, &a);
  if (status == BLOOMWIRE_OK) status = bloomwire_get_info(&other->filter, &b);
  if (status < 0) return fail(status);
  return PyBool_FromLong(bloomwire_hasher_compare(&self->hasher, &other->hasher) == BLOOMWIRE_OK &&
                         a.payload_len == b.payload_len && memcmp(a.payload, b.payload, a.payload_len) == 0);
}

/* Parameters and bytes. Making a bytes object runs no Python code; making a tuple can. */

static PyObject *describe(Handle *self, PyObject *Py_UNUSED(unused)) {
  bloomwire_info info = BLOOMWIRE_INFO_INIT;
  bloomwire_status status = bloomwire_get_info(readable(self), &info);
  if (status < 0) return fail(status);
  size_t file_len = bloomwire_file_len(&self->filter);
  PyObject *metadata = PyBytes_FromStringAndSize(info.metadata, (Py_ssize_t)info.metadata_len);
  if (metadata == NULL) return NULL;
  return Py_BuildValue("{sNsIsnsN}", "geometry", from_geometry(&info.geometry), "layers", info.layers,
                       "file_len", (Py_ssize_t)file_len, "metadata", metadata);
}

static PyObject *geometry(Handle *self, PyObject *Py_UNUSED(unused)) {
  bloomwire_info info = BLOOMWIRE_INFO_INIT;
  bloomwire_status status = self->role == SHARED ? bloomwire_concurrent_get_info(&self->shared, &info)
                                                 : bloomwire_get_info(readable(self), &info);
  return status < 0 ? fail(status) : from_geometry(&info.geometry);
}

static PyObject *rules(Handle *self, PyObject *Py_UNUSED(unused)) {
  const bloomwire_options *rules = &self->rules;
  if (self->role == CLOSED) return fail(BLOOMWIRE_ERROR_INVALID_HANDLE);
  return Py_BuildValue("(sKNIIsNIN)", bloomwire_hash_name(rules->hash), (unsigned long long)rules->seed,
                       PyBool_FromLong(rules->ignore_case), rules->prefix, rules->key_length,
                       bloomwire_key_type_name(rules->key_type), PyBool_FromLong(self->has_secret),
                       rules->unicode, PyBool_FromLong(rules->verbatim));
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

/* The path is for the message. */
static PyObject *checkpoint(Handle *self, PyObject *path) {
  PyThreadState *state = detach(self, READ);
  bloomwire_status status = bloomwire_shared_checkpoint(&self->shared);
  int cause = errno;
  attach(self, state);
  return status < 0 ? fail_at(status, cause, path) : Py_NewRef(Py_None);
}

#define PUBLIC(name, function, flags, parameters, doc) \
  {name, (PyCFunction)function, flags, name "($self" parameters ", /)\n--\n\n" doc}
#define PRIVATE(name, function, flags) {name, (PyCFunction)function, flags, NULL}

static PyMethodDef base_methods[] = {
    PUBLIC("digest", digest, METH_O, ", key", "Hashes a key once. The result serves as the key in any call."),
    PUBLIC("add", add, METH_O, ", key", "Adds a key, and tells whether it tested absent before."),
    PUBLIC("close", close_handle, METH_NOARGS, "", "Releases the memory now. Later use raises."),
    PRIVATE("_run_buffers", run_buffers, METH_VARARGS),
    PRIVATE("_run_digests", run_digests, METH_VARARGS),
    PRIVATE("_join", join, METH_VARARGS),
    PRIVATE("_run_iterable", run_iterable, METH_VARARGS),
    PRIVATE("_run_padded", run_padded, METH_VARARGS),
    PRIVATE("_union", unite, METH_O),
    PRIVATE("_open_concurrent", open_concurrent, METH_VARARGS),
    PRIVATE("_open_shared", open_shared, METH_VARARGS),
    PRIVATE("_checkpoint", checkpoint, METH_O),
    PRIVATE("_geometry", geometry, METH_NOARGS),
    PRIVATE("_open_builder", open_builder, METH_VARARGS),
    PRIVATE("_open_amending", open_amending, METH_VARARGS),
    PRIVATE("_limit_builder", limit_builder, METH_VARARGS),
    PRIVATE("_rules", rules, METH_NOARGS),
    {NULL, NULL, 0, NULL},
};

static PyMethodDef methods[] = {
    PUBLIC("remove", remove_key, METH_O, ", key",
           "Undoes one add in a counting, cuckoo or removable elastic filter, and tells whether it did.\n\n"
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
    PUBLIC("is_exact", is_exact, METH_NOARGS, "", "Whether this is a static filter that was built with excluded keys."),
    PUBLIC("estimated_union", estimated_union, METH_O, ", other",
           "The estimated number of keys in either filter."),
    PUBLIC("estimated_intersection", estimated_intersection, METH_O, ", other",
           "The estimated number of keys in both filters."),
    PUBLIC("to_bytes", to_bytes, METH_NOARGS, "", "The filter's file."),
    PUBLIC("bare", bare, METH_NOARGS, "", "A classic filter's bits, with no header, checksum or padding."),
    PUBLIC("read_bare", read_bare, METH_O, ", bare",
           "Replaces the keys with those of a bare payload, from a filter of this geometry and hasher."),
    PUBLIC("union_bare", union_bare, METH_O, ", bare", "Adds the keys of such a payload. Another length is an error."),
    PRIVATE("_open_empty", open_empty, METH_VARARGS),
    PRIVATE("_open_bytes", open_bytes, METH_VARARGS),
    PRIVATE("_open_path", open_path, METH_VARARGS),
    PRIVATE("_open_built", open_built, METH_VARARGS),
    PRIVATE("_amendment", amendment, METH_NOARGS),
    PRIVATE("_open_copy", open_copy, METH_VARARGS),
    PRIVATE("_contains_prefix", contains_prefix, METH_O),
    PRIVATE("_start_clock", start_clock, METH_VARARGS),
    PRIVATE("_start_wall_clock", start_wall_clock, METH_VARARGS),
    PRIVATE("_set_clock_unit", set_clock_unit, METH_VARARGS),
    PRIVATE("_advance", advance, METH_VARARGS),
    PRIVATE("_get_clock", get_clock, METH_NOARGS),
    PRIVATE("_contains_at", contains_at, METH_VARARGS),
    PRIVATE("_fold_to", fold_to, METH_VARARGS),
    PRIVATE("_intersect", intersect, METH_O),
    PRIVATE("_same_cells", same_cells, METH_O),
    PRIVATE("_describe", describe, METH_NOARGS),
    PRIVATE("_payload", payload, METH_VARARGS),
    PRIVATE("_set_metadata", set_metadata, METH_O),
    PRIVATE("_save", save, METH_O),
    {NULL, NULL, 0, NULL},
};

static PyType_Slot base_slots[] = {
    {Py_tp_new, (void *)handle_new},
    {Py_tp_dealloc, (void *)handle_dealloc},
    {Py_tp_methods, base_methods},
    {Py_sq_contains, (void *)contains},
    {0, NULL},
};

static PyType_Slot slots[] = {{Py_tp_methods, methods}, {0, NULL}};

#define FLAGS (Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE)

PyType_Spec base_spec = {"bloomwire._native.Base", sizeof(Handle), 0, FLAGS, base_slots};
PyType_Spec handle_spec = {"bloomwire._native.Handle", 0, 0, FLAGS, slots};
