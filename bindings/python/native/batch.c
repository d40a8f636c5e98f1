/* Many keys in one call. Each function gives a bytearray with an answer for each key, which is
 * empty for a plain insert. */

#include "native.h"

/* As `Operation` in _batches.py. */
enum { CONTAINS, INSERT, INSERT_REPORTING };

/* An iterable is taken this many keys or bytes at a time, which stay in the CPU's cache. */
enum { CHUNK_KEYS = 2048, CHUNK_BYTES = 1 << 18 };

/* Below this, taking the GIL back could cost far more than the work. */
enum { DETACH_KEYS = 1 << 14 };

/* Runs one batch, and appends its answers to a bytearray that no other thread can see. */
static bool run(Handle *self, int operation, const bloomwire_keys *keys, PyObject *answers) {
  uint8_t *results = NULL;
  if (operation != INSERT) {
    Py_ssize_t done = PyByteArray_Size(answers);
    if (PyByteArray_Resize(answers, done + (Py_ssize_t)keys->count) < 0) return false;
    results = (uint8_t *)PyByteArray_AsString(answers) + done;
  }
  Access access = operation == CONTAINS ? READ : WRITE;
  await_access(self, access);
  PyThreadState *state = keys->count >= DETACH_KEYS ? detach(self, access) : NULL;
  bloomwire_status status = operation == CONTAINS
                                ? bloomwire_contains_batch(&self->filter, keys, results)
                                : bloomwire_insert_batch(&self->filter, keys, results);
  attach(self, state);
  if (status < 0) {
    fail(status);
    return false;
  }
  if (operation == INSERT_REPORTING) {
    for (size_t i = 0; i < keys->count; i++) results[i] = !results[i];
  }
  return true;
}

/* (operation, data, width, offsets). With offsets, `width` is the size of one. Without, it is the
 * size of a key, or 0 for 64-bit integers. The counts come from the buffers, so no argument can
 * lead outside them, and their owners cannot resize them until they are released. */
PyObject *run_buffers(Handle *self, PyObject *args) {
  int operation;
  unsigned int width;
  Py_buffer data, offsets;
  if (!PyArg_ParseTuple(args, "iy*Iy*", &operation, &data, &width, &offsets)) return NULL;

  size_t len = (size_t)data.len, places = (size_t)offsets.len / (width == 4 ? 4 : 8);
  bloomwire_keys keys;
  if (places == 0 && width == 0) {
    keys = bloomwire_keys_u64(len == 0 ? NULL : data.buf, len / 8);
  } else if (places == 0) {
    keys = bloomwire_keys_fixed(data.buf, width, len / width);
  } else if (width == 4) {
    keys = bloomwire_keys_offsets32(data.buf, len, offsets.buf, places - 1);
  } else {
    keys = bloomwire_keys_offsets64(data.buf, len, offsets.buf, places - 1);
  }
  PyObject *answers = PyByteArray_FromStringAndSize(NULL, 0);
  if (answers != NULL && !run(self, operation, &keys, answers)) Py_CLEAR(answers);
  PyBuffer_Release(&data);
  PyBuffer_Release(&offsets);
  return answers;
}

/* Copies of keys, end to end. */
typedef struct {
  uint8_t *data;
  size_t room, count;
  bool one_width;
  uint64_t offsets[CHUNK_KEYS + 1];
} Chunk;

static bool append(Chunk *chunk, const Key *key) {
  size_t start = (size_t)chunk->offsets[chunk->count], end = start + key->len;
  if (end >= chunk->room) {
    size_t room = end + end / 2 + 64;
    uint8_t *data = PyMem_Realloc(chunk->data, room);
    if (data == NULL) return PyErr_NoMemory() != NULL;
    chunk->data = data;
    chunk->room = room;
  }
  if (key->len == 8) {
    memcpy(chunk->data + start, key->data, 8); /* one move, and no call */
  } else {
    memcpy(chunk->data + start, key->data, key->len);
  }
  chunk->offsets[++chunk->count] = end;
  chunk->one_width &= key->len == chunk->offsets[1] && key->len != 0;
  return true;
}

/* Refills the chunk. Returns false at the iterator's end or at an exception. */
static bool fill(Chunk *chunk, const Handle *self, PyObject *iterator) {
  chunk->count = 0;
  chunk->one_width = true;
  while (chunk->count < CHUNK_KEYS && chunk->offsets[chunk->count] < CHUNK_BYTES) {
    PyObject *object = PyIter_Next(iterator);
    if (object == NULL) return false;
    Key key;
    bool taken = key_from(self, object, &key);
    if (taken) {
      taken = append(chunk, &key);
      key_release(&key);
    }
    Py_DECREF(object);
    if (!taken) return false;
  }
  return PyErr_CheckSignals() == 0;
}

/* Runs the chunk even if filling it raised, so that no key taken from an iterator is lost. */
static bool flush(const Chunk *chunk, Handle *self, int operation, PyObject *answers) {
  size_t count = chunk->count;
  bloomwire_keys keys =
      count > 0 && chunk->one_width
          ? bloomwire_keys_fixed(chunk->data, (size_t)chunk->offsets[1], count)
          : bloomwire_keys_offsets64(chunk->data, (size_t)chunk->offsets[count], chunk->offsets, count);
  PyObject *type, *value, *traceback;
  PyErr_Fetch(&type, &value, &traceback);
  bool done = run(self, operation, &keys, answers);
  if (type != NULL) PyErr_Restore(type, value, traceback);
  return done && type == NULL;
}

/* (operation, iterable). */
PyObject *run_iterable(Handle *self, PyObject *args) {
  int operation;
  PyObject *iterable;
  if (!PyArg_ParseTuple(args, "iO", &operation, &iterable)) return NULL;
  Chunk *chunk = PyMem_Malloc(sizeof *chunk);
  if (chunk == NULL) return PyErr_NoMemory();
  chunk->data = NULL;
  chunk->offsets[0] = chunk->room = 0;

  PyObject *iterator = PyObject_GetIter(iterable);
  PyObject *answers = iterator == NULL ? NULL : PyByteArray_FromStringAndSize(NULL, 0);
  for (bool more = true; more && answers != NULL;) {
    more = fill(chunk, self, iterator);
    if (!flush(chunk, self, operation, answers)) Py_CLEAR(answers);
  }
  Py_XDECREF(iterator);
  PyMem_Free(chunk->data);
  PyMem_Free(chunk);
  return answers;
}
