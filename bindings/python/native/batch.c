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

/* Room for one more key of up to `most` bytes. */
static uint8_t *reserve(Chunk *chunk, size_t most) {
  size_t start = (size_t)chunk->offsets[chunk->count], end = start + most;
  if (end >= chunk->room) {
    size_t room = end + end / 2 + 64;
    uint8_t *data = PyMem_Realloc(chunk->data, room);
    if (data == NULL) return (uint8_t *)PyErr_NoMemory();
    chunk->data = data;
    chunk->room = room;
  }
  return chunk->data + start;
}

static void commit(Chunk *chunk, size_t len) {
  chunk->offsets[chunk->count + 1] = chunk->offsets[chunk->count] + len;
  chunk->count++;
  chunk->one_width &= len == chunk->offsets[1] && len != 0;
}

static bool append(Chunk *chunk, const void *key, size_t len) {
  uint8_t *to = reserve(chunk, len);
  if (to == NULL) return false;
  if (len == 8) {
    memcpy(to, key, 8); /* one move, and no call */
  } else {
    memcpy(to, key, len);
  }
  commit(chunk, len);
  return true;
}

/* Moves a source's next key to the chunk. Returns false at its end or at an exception. */
typedef bool Take(Chunk *chunk, const Handle *self, void *source);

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

static inline PyObject *run_chunks(Handle *self, int operation, Take *take, void *source) {
  Chunk *chunk = PyMem_Malloc(sizeof *chunk);
  if (chunk == NULL) return PyErr_NoMemory();
  chunk->data = NULL;
  chunk->offsets[0] = chunk->room = 0;

  PyObject *answers = PyByteArray_FromStringAndSize(NULL, 0);
  for (bool more = true; more && answers != NULL;) {
    chunk->count = 0;
    chunk->one_width = true;
    while (more && chunk->count < CHUNK_KEYS && chunk->offsets[chunk->count] < CHUNK_BYTES) {
      more = take(chunk, self, source);
    }
    if (!flush(chunk, self, operation, answers) || PyErr_CheckSignals() < 0) Py_CLEAR(answers);
  }
  PyMem_Free(chunk->data);
  PyMem_Free(chunk);
  return answers;
}

static bool take_object(Chunk *chunk, const Handle *self, void *iterator) {
  PyObject *object = PyIter_Next(iterator);
  if (object == NULL) return false;
  Key key;
  bool taken = key_from(self, object, &key);
  if (taken) {
    taken = append(chunk, key.data, key.len);
    key_release(&key);
  }
  Py_DECREF(object);
  return taken;
}

/* (operation, iterable). */
PyObject *run_iterable(Handle *self, PyObject *args) {
  int operation;
  PyObject *iterable;
  if (!PyArg_ParseTuple(args, "iO", &operation, &iterable)) return NULL;
  PyObject *iterator = PyObject_GetIter(iterable);
  if (iterator == NULL) return NULL;
  PyObject *answers = run_chunks(self, operation, take_object, iterator);
  Py_DECREF(iterator);
  return answers;
}

/* The rest of a NumPy string array: rows of bytes or of code points, padded with zeros. */
typedef struct {
  const uint8_t *next;
  size_t left, width;
  int text;
} Rows;

static bool take_row(Chunk *chunk, const Handle *Py_UNUSED(self), void *source) {
  Rows *rows = source;
  if (rows->left == 0) return false;
  const uint8_t *row = rows->next;
  size_t len = rows->width;
  rows->next += len;
  rows->left--;
  while (len >= 4 && memcmp(row + len - 4, "\0\0\0", 4) == 0) len -= 4;
  if (!rows->text) {
    while (len > 0 && row[len - 1] == 0) len--;
    return append(chunk, row, len);
  }
  uint8_t *to = reserve(chunk, len);
  if (to == NULL || !encode_points(row, len / 4, to, &len)) return false;
  commit(chunk, len);
  return true;
}

/* (operation, rows, width, text). */
PyObject *run_padded(Handle *self, PyObject *args) {
  int operation, text;
  unsigned int width;
  Py_buffer data;
  if (!PyArg_ParseTuple(args, "iy*Ip", &operation, &data, &width, &text)) return NULL;
  Rows rows = {data.buf, width == 0 ? 0 : (size_t)data.len / width, width, text};
  PyObject *answers = run_chunks(self, operation, take_row, &rows);
  PyBuffer_Release(&data);
  return answers;
}
