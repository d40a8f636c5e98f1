/* Many keys in one call. Each function gives a bytearray with an answer for each key, which is
 * empty for an operation that has none. */

#include "native.h"

/* An iterable is taken this many keys or bytes at a time, which stay in the CPU's cache. */
enum { CHUNK_KEYS = 2048, CHUNK_BYTES = 1 << 18 };

/* Below this, taking the GIL back could cost far more than the work. */
enum { DETACH_KEYS = 1 << 14 };

static bloomwire_status call(Handle *self, int operation, const bloomwire_keys *keys, uint8_t *results) {
  if (operation == HASH) {
    return bloomwire_hasher_digest_batch(&self->hasher, keys, keys->count == 0 ? NULL : (void *)results);
  }
  if (self->role == BUILDER) {
    return operation == EXCLUDE ? bloomwire_builder_exclude_batch(&self->builder, keys)
                                : bloomwire_builder_insert_batch(&self->builder, keys);
  }
  if (self->role == SHARED) {
    return operation == CONTAINS ? bloomwire_concurrent_contains_batch(&self->shared, keys, results)
           : results != NULL     ? bloomwire_concurrent_insert_batch_reporting(&self->shared, keys, results)
                                 : bloomwire_concurrent_insert_batch(&self->shared, keys);
  }
  return operation == CONTAINS ? bloomwire_contains_batch(&self->filter, keys, results)
                               : bloomwire_insert_batch(&self->filter, keys, results);
}

/* Runs one batch, and appends its answers to a bytearray that no other thread can see. */
static bool run(Handle *self, int operation, const bloomwire_keys *keys, PyObject *answers) {
  if (operation == SEARCH) return !name_conflict(self, keys);
  uint8_t *results = NULL;
  if (operation == CONTAINS || operation == INSERT_REPORTING || operation == HASH) {
    Py_ssize_t done = PyByteArray_Size(answers), each = operation == HASH ? sizeof(bloomwire_digest) : 1;
    if (PyByteArray_Resize(answers, done + each * (Py_ssize_t)keys->count) < 0) return false;
    results = (uint8_t *)PyByteArray_AsString(answers) + done;
  }
  Access access = operation == CONTAINS || operation == HASH || self->role == SHARED ? READ : WRITE;
  await_access(self, access);
  PyThreadState *state = keys->count >= DETACH_KEYS ? detach(self, access) : NULL;
  bloomwire_status status = call(self, operation, keys, results);
  attach(self, state);
  if (status < 0) {
    if (status != BLOOMWIRE_ERROR_CONFLICT || !name_conflict(self, keys)) fail(status);
    return false;
  }
  if (operation == INSERT_REPORTING) {
    for (size_t i = 0; i < keys->count; i++) results[i] = !results[i];
  }
  return true;
}

/* With offsets, `width` is the size of one. Without, it is that of a key, or 0 for 64-bit integers.
 * The counts come from the buffers, so no argument can lead outside them, and their owners cannot
 * resize them until they are released. */
static bloomwire_keys keys_in_buffers(const Py_buffer *data, unsigned int width, const Py_buffer *offsets) {
  size_t len = (size_t)data->len, places = (size_t)offsets->len / (width == 4 ? 4 : 8);
  if (places == 0 && width == 0) return bloomwire_keys_u64(len == 0 ? NULL : data->buf, len / 8);
  if (places == 0) return bloomwire_keys_fixed(data->buf, width, len / width);
  if (width == 4) return bloomwire_keys_offsets32(data->buf, len, offsets->buf, places - 1);
  return bloomwire_keys_offsets64(data->buf, len, offsets->buf, places - 1);
}

/* (operation, data, width, offsets). */
PyObject *run_buffers(Handle *self, PyObject *args) {
  int operation;
  unsigned int width;
  Py_buffer data, offsets;
  if (!PyArg_ParseTuple(args, "iy*Iy*", &operation, &data, &width, &offsets)) return NULL;

  bloomwire_keys keys = keys_in_buffers(&data, width, &offsets);
  PyObject *answers = PyByteArray_FromStringAndSize(NULL, 0);
  if (answers != NULL && !run(self, operation, &keys, answers)) Py_CLEAR(answers);
  PyBuffer_Release(&data);
  PyBuffer_Release(&offsets);
  return answers;
}

static bloomwire_digest *digests_in(const Py_buffer *buffer) { return buffer->len == 0 ? NULL : buffer->buf; }

/* (operation, digests). */
PyObject *run_digests(Handle *self, PyObject *args) {
  int operation;
  Py_buffer digests;
  if (!PyArg_ParseTuple(args, "iy*", &operation, &digests)) return NULL;
  bloomwire_keys keys = bloomwire_keys_digests(digests_in(&digests), (size_t)digests.len / sizeof(bloomwire_digest));
  PyObject *answers = PyByteArray_FromStringAndSize(NULL, 0);
  if (answers != NULL && !run(self, operation, &keys, answers)) Py_CLEAR(answers);
  PyBuffer_Release(&digests);
  return answers;
}

/* (digests, next): adds one more part to each key, in place. */
PyObject *join(Handle *self, PyObject *args) {
  Py_buffer digests, next;
  if (!PyArg_ParseTuple(args, "w*y*", &digests, &next)) return NULL;
  size_t count = (size_t)next.len / sizeof(bloomwire_digest);
  bloomwire_status status = digests.len != next.len
                                ? BLOOMWIRE_ERROR_INVALID_BATCH
                                : bloomwire_hasher_join(&self->hasher, digests_in(&digests), digests_in(&next), count);
  PyBuffer_Release(&digests);
  PyBuffer_Release(&next);
  return none_or_fail(status);
}

/* Copies of keys of one form, end to end, and the call that they are for. */
typedef struct {
  Handle *handle;
  int operation;
  PyObject *answers;
  Form form;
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
typedef bool Take(Chunk *chunk, void *source);

static bloomwire_keys keys_in(const Chunk *chunk) {
  size_t count = chunk->count;
  if (chunk->form == INTEGER && count > 0) return bloomwire_keys_u64((const uint64_t *)chunk->data, count);
  if (chunk->form == DIGEST) return bloomwire_keys_digests((const bloomwire_digest *)chunk->data, count);
  if (count > 0 && chunk->one_width) return bloomwire_keys_fixed(chunk->data, (size_t)chunk->offsets[1], count);
  return bloomwire_keys_offsets64(chunk->data, (size_t)chunk->offsets[count], chunk->offsets, count);
}

/* Runs and empties the chunk even if filling it raised, so that no key taken from an iterator is lost. */
static bool flush(Chunk *chunk) {
  bloomwire_keys keys = keys_in(chunk);
  PyObject *type, *value, *traceback;
  PyErr_Fetch(&type, &value, &traceback);
  bool done = run(chunk->handle, chunk->operation, &keys, chunk->answers);
  if (type != NULL) PyErr_Restore(type, value, traceback);
  chunk->count = 0;
  chunk->one_width = true;
  return done && type == NULL && PyErr_CheckSignals() == 0;
}

static inline PyObject *run_chunks(Handle *self, int operation, Take *take, void *source) {
  Chunk *chunk = PyMem_Malloc(sizeof *chunk);
  if (chunk == NULL) return PyErr_NoMemory();
  PyObject *answers = PyByteArray_FromStringAndSize(NULL, 0);
  chunk->handle = self;
  chunk->operation = operation;
  chunk->answers = answers;
  chunk->form = BYTES;
  chunk->data = NULL;
  chunk->offsets[0] = chunk->room = chunk->count = 0;
  chunk->one_width = true;

  for (bool more = true; more && answers != NULL;) {
    while (more && chunk->count < CHUNK_KEYS && chunk->offsets[chunk->count] < CHUNK_BYTES) {
      more = take(chunk, source);
    }
    if (!flush(chunk)) Py_CLEAR(answers);
  }
  PyMem_Free(chunk->data);
  PyMem_Free(chunk);
  return answers;
}

/* The library refuses a whole batch for one bad key, so a key that a rule may refuse is tried first. */
static bool check_key(const Chunk *chunk, const Key *key) {
  const Handle *handle = chunk->handle;
  const bloomwire_options *rules = &handle->rules;
  bool has_digests = rules->key_type != BLOOMWIRE_KEY_TYPE_DOMAIN && rules->key_type != BLOOMWIRE_KEY_TYPE_IP;
  if (chunk->operation == CONTAINS || key->form == DIGEST || !has_digests) return true;
  bool doubtful = rules->key_length != 0 && key->len != rules->key_length;
  if (key->form == INTEGER) {
    doubtful |= rules->ignore_case || rules->prefix || rules->unicode;
  } else {
    doubtful |= rules->key_length == 8 || (rules->key_length == 0 && rules->key_type != BLOOMWIRE_KEY_TYPE_TEXT);
    uint8_t bits = 0;
    for (size_t i = 0; rules->unicode != 0 && i < key->len; i++) bits |= ((const uint8_t *)key->data)[i];
    doubtful |= bits >= 0x80;
  }
  bloomwire_digest unused;
  return !doubtful || key_digest(handle, key, &unused);
}

/* The key is copied before the iterator's next step, which may overwrite it. */
static bool take_object(Chunk *chunk, void *iterator) {
  PyObject *object = PyIter_Next(iterator);
  if (object == NULL) return false;
  Key key;
  bool taken = key_from(chunk->handle, object, &key);
  if (taken) {
    taken = check_key(chunk, &key) && (key.form == chunk->form || chunk->count == 0 || flush(chunk));
    if (taken) chunk->form = key.form;
    taken = taken && (key.form == BYTES ? append(chunk, key.data, key.len) : append(chunk, &key.word, 8));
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

static bool take_row(Chunk *chunk, void *source) {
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
