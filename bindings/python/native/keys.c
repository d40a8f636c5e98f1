/* From Python's values to the bytes that every language hashes. */

#include "native.h"

static bool from_integer(PyObject *integer, Key *key) {
  int overflow;
  uint64_t value = (uint64_t)PyLong_AsLongLongAndOverflow(integer, &overflow);
  if (overflow > 0) value = PyLong_AsUnsignedLongLong(integer);
  if (overflow < 0 || (value == UINT64_MAX && PyErr_Occurred())) {
    PyErr_SetString(PyExc_OverflowError, "an integer key must be from -2**63 to 2**64 - 1");
    return false;
  }
  key->form = INTEGER;
  key->word = value;
  key->len = 8;
  return true;
}

static bool from_text(const Handle *self, PyObject *text, Key *key) {
  if (self->rules.key_type != BLOOMWIRE_KEY_TYPE_TEXT && self->rules.verbatim) {
    PyErr_Format(PyExc_TypeError, "this filter is verbatim and its keys are %s, so a str would not match",
                 self->rules.key_type == BLOOMWIRE_KEY_TYPE_INT ? "integers" : "bytes");
    return false;
  }
  Py_ssize_t len = 0;
  key->data = PyUnicode_AsUTF8AndSize(text, &len);
  key->len = (size_t)len;
  return key->data != NULL;
}

static bool from_bytes(PyObject *bytes, Key *key) {
  char *data = NULL;
  Py_ssize_t len = 0;
  if (bytes == NULL || PyBytes_AsStringAndSize(bytes, &data, &len) < 0) return false;
  key->data = data;
  key->len = (size_t)len;
  return true;
}

static bool from_digest(const Handle *self, const Digest *digest, Key *key) {
  bloomwire_status status =
      self->role == CLOSED ? BLOOMWIRE_OK : bloomwire_hasher_compare(&self->hasher, &digest->hasher);
  if (status < 0) fail(status);
  key->form = DIGEST;
  key->word = digest->value.opaque;
  return status >= 0;
}

/* A UUID, an address or a network, as bytes that are the same key as its text. Anything else raises. */
static bool from_identifier(const Handle *self, PyObject *object, Key *key) {
  static PyObject *identifier;
  if (identifier == NULL) {
    PyObject *module = PyImport_ImportModule("bloomwire._identifiers");
    if (module != NULL) identifier = PyObject_GetAttrString(module, "identifier");
    Py_XDECREF(module);
    if (identifier == NULL) return false;
  }
  const bloomwire_options *rules = &self->rules;
  key->copy = PyObject_CallFunction(identifier, "OIii", object, rules->key_type, rules->verbatim, is_for_text(self));
  return from_bytes(key->copy, key);
}

bool key_digest(const Handle *self, const Key *key, bloomwire_digest *out) {
  out->opaque = key->word;
  bloomwire_status status = self->role == CLOSED   ? BLOOMWIRE_ERROR_INVALID_HANDLE
                            : key->form == BYTES   ? bloomwire_hasher_digest(&self->hasher, key->data, key->len, out)
                            : key->form == INTEGER ? bloomwire_hasher_digest_u64(&self->hasher, key->word, out)
                                                   : BLOOMWIRE_OK;
  if (status < 0) fail(status);
  return status >= 0;
}

/* A filter of text takes an integer part as its text, since the other parts may need the rule. */
static bool part_digest(const Handle *self, PyObject *object, bloomwire_digest *out) {
  if (PyTuple_Check(object)) {
    PyErr_SetString(PyExc_TypeError, "a part of a key cannot be a tuple");
    return false;
  }
  PyObject *part = is_for_text(self) && PyIndex_Check(object) ? PyNumber_ToBase(object, 10) : Py_NewRef(object);
  Key key;
  bool done = part != NULL && key_from(self, part, &key);
  if (done) {
    done = key_digest(self, &key, out);
    key_release(&key);
  }
  Py_XDECREF(part);
  return done;
}

static bool from_tuple(const Handle *self, PyObject *parts, Key *key) {
  Py_ssize_t count = PyTuple_Size(parts);
  if (count == 0) {
    PyErr_SetString(PyExc_TypeError, "an empty tuple is not a key");
    return false;
  }
  bloomwire_digest whole, next;
  if (!part_digest(self, PyTuple_GetItem(parts, 0), &whole)) return false;
  for (Py_ssize_t i = 1; i < count; i++) {
    if (!part_digest(self, PyTuple_GetItem(parts, i), &next)) return false;
    bloomwire_status status = bloomwire_hasher_join(&self->hasher, &whole, &next, 1);
    if (status < 0) return fail(status) != NULL;
  }
  key->form = DIGEST;
  key->word = whole.opaque;
  return true;
}

static bool convert(const Handle *self, PyObject *object, Key *key) {
  /* In the stable ABI, each test for a subclass is a call. */
  if (PyLong_CheckExact(object)) return from_integer(object, key);
  if (PyUnicode_CheckExact(object) || PyUnicode_Check(object)) return from_text(self, object, key);
  if (PyBytes_Check(object)) return from_bytes(object, key);
  if (Py_TYPE(object) == digest_type) return from_digest(self, (Digest *)object, key);
  if (PyTuple_Check(object)) return from_tuple(self, object, key);
  /* Copied, since another thread may resize them. Other buffers are refused: the bytes of a NumPy
   * float or array are not what the caller means. */
  if (PyByteArray_Check(object) || PyMemoryView_Check(object)) {
    return from_bytes(key->copy = PyBytes_FromObject(object), key);
  }
  if (PyIndex_Check(object)) {
    return (key->copy = PyNumber_Index(object)) != NULL && from_integer(key->copy, key);
  }
  return from_identifier(self, object, key);
}

bool key_from(const Handle *self, PyObject *object, Key *key) {
  *key = (Key){.form = BYTES};
  if (convert(self, object, key)) return true;
  key_release(key);
  return false;
}

static uint32_t point_at(const uint8_t *points, size_t i) {
  uint32_t point;
  memcpy(&point, points + 4 * i, 4);
  return point;
}

bool encode_points(const uint8_t *__restrict points, size_t count, uint8_t *__restrict to, size_t *len) {
  uint32_t bits = 0;
  for (size_t i = 0; i < count; i++) {
    bits |= point_at(points, i);
    to[i] = (uint8_t)point_at(points, i);
  }
  *len = count;
  if (bits < 0x80) return true;

  static const uint8_t LEADS[] = {0, 0xc0, 0xe0, 0xf0};
  *len = 0;
  for (size_t i = 0; i < count; i++) {
    uint32_t point = point_at(points, i);
    if (point > 0x10ffff || (point >= 0xd800 && point < 0xe000)) {
      PyErr_Format(PyExc_ValueError, "UTF-8 cannot hold the code point 0x%x", point);
      return false;
    }
    int more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    to[(*len)++] = (uint8_t)(LEADS[more] | point >> 6 * more);
    while (more-- > 0) to[(*len)++] = (uint8_t)(0x80 | (point >> 6 * more & 0x3f));
  }
  return true;
}
