/* A timed filter's clock. Python has checked the range of every number. */

#include "native.h"

PyObject *start_clock(Handle *self, PyObject *args) {
  unsigned long long duration, now;
  if (!PyArg_ParseTuple(args, "KK", &duration, &now)) return NULL;
  return none_or_fail(bloomwire_start_clock(writable(self), duration, now));
}

PyObject *advance(Handle *self, PyObject *args) {
  unsigned long long now;
  if (!PyArg_ParseTuple(args, "K", &now)) return NULL;
  return bool_or_fail(bloomwire_advance(writable(self), now), 1);
}

PyObject *get_clock(Handle *self, PyObject *Py_UNUSED(unused)) {
  bloomwire_clock clock;
  bloomwire_status status = bloomwire_get_clock(readable(self), &clock);
  if (status < 0) return fail(status);
  return Py_BuildValue("(KK)", (unsigned long long)clock.duration, (unsigned long long)clock.now);
}

PyObject *contains_at(Handle *self, PyObject *args) {
  PyObject *object;
  unsigned long long now;
  Key key;
  if (!PyArg_ParseTuple(args, "OK", &object, &now) || !key_from(self, object, &key)) return NULL;
  if (key.form == DIGEST) return PyErr_Format(PyExc_TypeError, "contains_at takes a key, not its digest");
  uint8_t integer[8];
  for (int i = 0; i < 8; i++) integer[i] = (uint8_t)(key.word >> 8 * i);
  bloomwire_status status = bloomwire_contains_at(readable(self), key.form == BYTES ? key.data : integer, key.len, now);
  key_release(&key);
  return bool_or_fail(status, BLOOMWIRE_MAYBE);
}
