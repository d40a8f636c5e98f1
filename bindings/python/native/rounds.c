/* The steps of building a static filter on many machines, for `_rounds.py`. Digests are 8 bytes
 * each, end to end, in buffers that 8 aligns. */

#include "native.h"

/* A round is the tuple (number, rate, keys, excluded, passed). */
static int to_round(PyObject *object, void *out) {
  unsigned int number;
  double rate;
  unsigned long long keys, excluded, passed;
  if (!PyArg_Parse(object, "(IdKKK)", &number, &rate, &keys, &excluded, &passed)) return 0;
  *(bloomwire_round *)out = (bloomwire_round){sizeof(bloomwire_round), number, rate, keys, excluded, passed};
  return 1;
}

static size_t digests_in(const Py_buffer *buffer) { return (size_t)buffer->len / sizeof(bloomwire_digest); }

/* The bytearray, or after a failure the exception in its place. */
static PyObject *or_fail(bloomwire_status status, PyObject *bytes) {
  if (status >= 0) return bytes;
  Py_DECREF(bytes);
  return fail(status);
}

/* (round). */
static PyObject *round_pieces(PyObject *Py_UNUSED(module), PyObject *args) {
  bloomwire_round round;
  if (!PyArg_ParseTuple(args, "O&", to_round, &round)) return NULL;
  uint32_t count;
  bloomwire_status status = bloomwire_round_pieces(&round, &count);
  return status < 0 ? fail(status) : PyLong_FromUnsignedLong(count);
}

/* (round, digests), giving 4 bytes for each. */
static PyObject *round_assign(PyObject *Py_UNUSED(module), PyObject *args) {
  bloomwire_round round;
  Py_buffer digests;
  if (!PyArg_ParseTuple(args, "O&y*", to_round, &round, &digests)) return NULL;
  size_t count = digests_in(&digests);
  PyObject *pieces = PyByteArray_FromStringAndSize(NULL, (Py_ssize_t)(count * sizeof(uint32_t)));
  if (pieces != NULL) {
    pieces = or_fail(bloomwire_round_assign(&round, digests.buf, count, (void *)PyByteArray_AsString(pieces)), pieces);
  }
  PyBuffer_Release(&digests);
  return pieces;
}

/* (round, index, members, passed). */
static PyObject *round_solve(PyObject *Py_UNUSED(module), PyObject *args) {
  bloomwire_round round;
  unsigned int index;
  Py_buffer members, passed;
  if (!PyArg_ParseTuple(args, "O&Iy*y*", to_round, &round, &index, &members, &passed)) return NULL;
  /* A piece is smaller than its digests, unless they are very few or crowd together. */
  size_t len = (size_t)(members.len + passed.len) + 2048;
  PyObject *piece = PyByteArray_FromStringAndSize(NULL, 0);
  bloomwire_status status = BLOOMWIRE_ERROR_BUFFER_TOO_SMALL;
  while (piece != NULL) {
    if (PyByteArray_Resize(piece, (Py_ssize_t)len) < 0) {
      Py_CLEAR(piece);
    } else if (status != BLOOMWIRE_ERROR_BUFFER_TOO_SMALL) {
      piece = or_fail(status, piece);
      break;
    } else {
      status = bloomwire_round_solve(&round, index, members.buf, digests_in(&members), passed.buf,
                                     digests_in(&passed), PyByteArray_AsString(piece), len, &len);
    }
  }
  PyBuffer_Release(&members);
  PyBuffer_Release(&passed);
  return piece;
}

/* (filter, round, base, pieces), where `filter` is new and `pieces` is a tuple of bytes. */
static PyObject *round_join(PyObject *Py_UNUSED(module), PyObject *args) {
  Handle *filter, *base;
  bloomwire_round round;
  PyObject *pieces;
  if (!PyArg_ParseTuple(args, "O!O&O!O!", handle_type, &filter, to_round, &round, handle_type, &base, &PyTuple_Type,
                        &pieces)) {
    return NULL;
  }
  Py_ssize_t count = PyTuple_Size(pieces);
  bloomwire_slice *slices = PyMem_Calloc((size_t)count, sizeof *slices);
  if (slices == NULL) return PyErr_NoMemory();
  for (Py_ssize_t i = 0; i < count; i++) {
    char *data;
    Py_ssize_t len;
    if (PyBytes_AsStringAndSize(PyTuple_GetItem(pieces, i), &data, &len) < 0) {
      PyMem_Free(slices);
      return NULL;
    }
    slices[i] = (bloomwire_slice){data, (size_t)len};
  }
  bloomwire_filter joined;
  bloomwire_status status = bloomwire_round_join(&joined, &round, readable(base), slices, (size_t)count);
  PyMem_Free(slices);
  return adopt(filter, status, &joined);
}

PyMethodDef round_functions[] = {
    {"round_pieces", round_pieces, METH_VARARGS, NULL},
    {"round_assign", round_assign, METH_VARARGS, NULL},
    {"round_solve", round_solve, METH_VARARGS, NULL},
    {"round_join", round_join, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};
