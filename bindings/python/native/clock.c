/* A timed filter's clock. Python has checked the range of every number. */

#include "native.h"

PyObject *start_clock(Handle *self, PyObject *args) {
  unsigned long long duration, now;
  if (!PyArg_ParseTuple(args, "KK", &duration, &now)) return NULL;
  return none_or_fail(bloomwire_start_clock(writable(self), duration, now));
}

PyObject *start_wall_clock(Handle *self, PyObject *args) {
  unsigned long long millis;
  if (!PyArg_ParseTuple(args, "K", &millis)) return NULL;
  return none_or_fail(bloomwire_start_wall_clock(writable(self), millis));
}

PyObject *set_clock_unit(Handle *self, PyObject *args) {
  unsigned int unit;
  if (!PyArg_ParseTuple(args, "I", &unit)) return NULL;
  return none_or_fail(bloomwire_set_clock_unit(writable(self), unit));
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
  return Py_BuildValue("(KKI)", (unsigned long long)clock.duration, (unsigned long long)clock.now, (unsigned int)clock.unit);
}

PyObject *contains_at(Handle *self, PyObject *args) {
  PyObject *object;
  unsigned long long now;
  Key key;
  if (!PyArg_ParseTuple(args, "OK", &object, &now) || !key_from(self, object, &key)) return NULL;
  bloomwire_status status = BY_FORM(bloomwire_contains_at, readable(self), now);
  key_release(&key);
  return bool_or_fail(status, BLOOMWIRE_MAYBE);
}
