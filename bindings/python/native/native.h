/* The compiled half of the package: what must be fast, or must not be interrupted. */

#ifndef BLOOMWIRE_NATIVE_H
#define BLOOMWIRE_NATIVE_H

#define Py_LIMITED_API 0x030b0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <bloomwire.h>
#include <errno.h>
#include <stdbool.h>
#include <string.h>

/* From Python 3.12 on these take no reference, whatever Py_LIMITED_API says, and 3.11 needs one. */
#undef Py_RETURN_NONE
#undef Py_RETURN_TRUE
#undef Py_RETURN_FALSE
#undef Py_RETURN_NOTIMPLEMENTED

/* `_native.Base`, and its subclass `_native.Handle`, which is the base of `Filter`. Whatever the role
 * does not use is zeroed, and answers with errors. */
typedef struct Handle {
  PyObject_HEAD
  enum Role { CLOSED, PLAIN, SHARED, BUILDER } role;
  bloomwire_filter filter;
  bloomwire_concurrent shared;
  bloomwire_builder builder;
  bloomwire_hasher hasher;
  bloomwire_options rules; /* with no secret */
  bool has_secret;
  /* The rest belongs to guard.c, and changes only under the GIL. */
  int detached;            /* the readers that run without the GIL, or -1 for such a writer */
  int waiting;             /* the threads that wait for them */
  PyThread_type_lock busy; /* held while `detached` is not 0 */
  struct Handle *next, **link;
} Handle;

typedef struct {
  PyObject_HEAD
  bloomwire_digest value;
  bloomwire_hasher hasher;
} Digest;

/* guard.c: the C ABI's rule for threads. */

typedef enum { READ, WRITE } Access;

bool guard_init(Handle *self);
void guard_free(Handle *self);
/* Waits until the access is allowed. It stays so until Python code next runs, so convert all
 * arguments first. Returns whether other threads ran meanwhile. */
bool await_access(Handle *self, Access access);
/* Bracket a long call, during which other threads run. */
PyThreadState *detach(Handle *self, Access access);
void attach(Handle *self, PyThreadState *state);
/* Holds two handles at once: `self` for the access, and `other` for reading. */
void await_both(Handle *self, Access access, Handle *other);
/* For `os.register_at_fork`. */
PyObject *before_fork(PyObject *module, PyObject *unused);
PyObject *after_fork_in_parent(PyObject *module, PyObject *unused);
PyObject *after_fork_in_child(PyObject *module, PyObject *unused);

/* The filter, once it may be used. Other arguments of the same call must not run Python code. */
static inline const bloomwire_filter *readable(Handle *self) {
  if (self->detached != 0) await_access(self, READ);
  return &self->filter;
}

static inline bloomwire_filter *writable(Handle *self) {
  if (self->detached != 0) await_access(self, WRITE);
  return &self->filter;
}

/* keys.c */

typedef enum { BYTES, INTEGER, DIGEST } Form;

typedef struct {
  Form form;
  const void *data;
  size_t len;
  uint64_t word; /* the integer or the digest */
  PyObject *copy;
} Key;

/* Finds a key, whose bytes last as long as `object` and until `key_release`. Raises and
 * returns false for anything that the filter does not take. */
bool key_from(const Handle *self, PyObject *object, Key *key);
static inline void key_release(Key *key) { Py_XDECREF(key->copy); }
/* Raises and returns false if the key has no digest. */
bool key_digest(const Handle *self, const Key *key, bloomwire_digest *out);
/* Whether the filter refuses integers, since their text would be another key. */
static inline bool is_for_text(const Handle *self) {
  return !self->rules.verbatim && (self->rules.ignore_case || self->rules.prefix || self->rules.unicode);
}
/* The library has a function for each form of key. */
#define BY_FORM(name, filter, ...)                                              \
  (key.form == BYTES     ? name(filter, key.data, key.len, ##__VA_ARGS__)       \
   : key.form == INTEGER ? name##_u64(filter, key.word, ##__VA_ARGS__)          \
                         : name##_digest(filter, (bloomwire_digest){key.word}, ##__VA_ARGS__))
/* Writes 32-bit code points as UTF-8, which takes no more room than they do, or raises. */
bool encode_points(const uint8_t *points, size_t count, uint8_t *to, size_t *len);

/* probes.c */

extern PyType_Spec digest_spec;
int contains(Handle *self, PyObject *object);
PyObject *add(Handle *self, PyObject *object);
PyObject *remove_key(Handle *self, PyObject *object);
PyObject *count(Handle *self, PyObject *object);
PyObject *contains_prefix(Handle *self, PyObject *prefix);
PyObject *digest(Handle *self, PyObject *object);

/* clock.c */

PyObject *start_clock(Handle *self, PyObject *args);
PyObject *start_wall_clock(Handle *self, PyObject *args);
PyObject *set_clock_unit(Handle *self, PyObject *args);
PyObject *advance(Handle *self, PyObject *args);
PyObject *get_clock(Handle *self, PyObject *unused);
PyObject *contains_at(Handle *self, PyObject *args);

/* bare.c */

PyObject *bare(Handle *self, PyObject *unused);
PyObject *read_bare(Handle *self, PyObject *object);
PyObject *union_bare(Handle *self, PyObject *object);

/* batch.c */

/* The module has these as constants. SEARCH looks for the key that made a build fail. HASH answers
 * with each key's digest. */
enum { CONTAINS, INSERT, INSERT_REPORTING, EXCLUDE, SEARCH, HASH };

PyObject *run_buffers(Handle *self, PyObject *args);
PyObject *run_digests(Handle *self, PyObject *args);
PyObject *join(Handle *self, PyObject *args);
PyObject *run_iterable(Handle *self, PyObject *args);
PyObject *run_padded(Handle *self, PyObject *args);

/* builder.c */

PyObject *open_builder(Handle *self, PyObject *args);
PyObject *open_amending(Handle *self, PyObject *args);
PyObject *limit_builder(Handle *self, PyObject *args);
PyObject *amendment(Handle *self, PyObject *unused);
PyObject *open_built(Handle *self, PyObject *args);
PyObject *is_exact(Handle *self, PyObject *unused);
/* Raises, and returns true, if one of the keys is the one that the builder found on both lists. */
bool name_conflict(Handle *self, const bloomwire_keys *keys);

/* rounds.c */

extern PyMethodDef round_functions[];

/* open.c */

void release(Handle *self);
/* Moves a filter into the handle, unless the status of its constructor is an error. */
PyObject *adopt(Handle *self, bloomwire_status status, const bloomwire_filter *made);
/* Readies the handle for something other than a plain filter, which the caller then moves in. */
bloomwire_status assume(Handle *self, enum Role role, const bloomwire_options *options);
/* An "O&" converter from the tuple of `_hasher.to_fields`, which keeps the secret alive. */
int to_options(PyObject *object, void *out);
PyObject *open_concurrent(Handle *self, PyObject *args);
PyObject *open_shared(Handle *self, PyObject *args);
PyObject *open_empty(Handle *self, PyObject *args);
PyObject *open_bytes(Handle *self, PyObject *args);
PyObject *open_path(Handle *self, PyObject *args);
PyObject *open_copy(Handle *self, PyObject *args);
PyObject *close_handle(Handle *self, PyObject *unused);

/* handle.c */

extern PyType_Spec base_spec, handle_spec;

/* module.c */

extern PyTypeObject *base_type, *handle_type, *digest_type;

/* Raises the exception for an error, and returns NULL. */
PyObject *fail(bloomwire_status status);
PyObject *fail_with(bloomwire_status status, PyObject *message); /* which it consumes */
PyObject *fail_at(bloomwire_status status, int cause, PyObject *path);
PyObject *none_or_fail(bloomwire_status status);
PyObject *bool_or_fail(bloomwire_status status, bloomwire_status truth);
PyObject *float_or_fail(bloomwire_status status, const double *value);
/* A geometry is the tuple (kind, cells, hashes, generations, capacity, rate). */
int to_geometry(PyObject *object, void *out);
PyObject *from_geometry(const bloomwire_geometry *geometry);

#endif
