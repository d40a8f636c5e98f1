/* Single keys, and `Digest`. Convert the key before taking the filter: that can run Python code. */

#include "native.h"

int contains(Handle *self, PyObject *object) {
  Key key;
  if (!key_from(self, object, &key)) return -1;
  const bloomwire_filter *filter = readable(self);
  bloomwire_status status = self->role == SHARED ? BY_FORM(bloomwire_concurrent_contains, &self->shared)
                                                 : BY_FORM(bloomwire_contains, filter);
  key_release(&key);
  if (status >= 0) return status;
  fail(status);
  return -1;
}

PyObject *add(Handle *self, PyObject *object) {
  Key key;
  if (!key_from(self, object, &key)) return NULL;
  bloomwire_status status = self->role == SHARED ? BY_FORM(bloomwire_concurrent_insert, &self->shared)
                                                 : BY_FORM(bloomwire_insert, writable(self));
  key_release(&key);
  return bool_or_fail(status, BLOOMWIRE_ABSENT);
}

PyObject *remove_key(Handle *self, PyObject *object) {
  Key key;
  if (!key_from(self, object, &key)) return NULL;
  bloomwire_status status = BY_FORM(bloomwire_remove, writable(self));
  key_release(&key);
  return bool_or_fail(status, BLOOMWIRE_MAYBE);
}

PyObject *count(Handle *self, PyObject *object) {
  Key key;
  uint32_t most;
  if (!key_from(self, object, &key)) return NULL;
  bloomwire_status status = BY_FORM(bloomwire_count, readable(self), &most);
  key_release(&key);
  return status < 0 ? fail(status) : PyLong_FromUnsignedLong(most);
}

PyObject *contains_prefix(Handle *self, PyObject *prefix) {
  char *data;
  Py_ssize_t len;
  if (PyBytes_AsStringAndSize(prefix, &data, &len) < 0) return NULL;
  return bool_or_fail(bloomwire_contains_prefix(readable(self), data, (size_t)len), BLOOMWIRE_MAYBE);
}

PyObject *digest(Handle *self, PyObject *object) {
  Key key;
  if (!key_from(self, object, &key)) return NULL;
  bloomwire_digest value;
  bool hashed = key_digest(self, &key, &value);
  key_release(&key);
  if (!hashed) return NULL;
  Digest *made = (Digest *)PyType_GenericAlloc(digest_type, 0);
  if (made == NULL) return NULL;
  made->value = value;
  made->hasher = self->hasher;
  return (PyObject *)made;
}

static PyType_Slot slots[] = {
    {Py_tp_doc, "A key that is hashed already. Filters with another hasher or secret refuse it."},
    {0, NULL},
};

PyType_Spec digest_spec = {"bloomwire.Digest", sizeof(Digest), 0,
                           Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
