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

/* `_native.Handle`, the base of `Filter`. A new or closed one is zeroed, and answers with errors. */
typedef struct {
  PyObject_HEAD
  bloomwire_filter filter;
  uint32_t key_type, key_length;
  /* The rest belongs to guard.c, and changes only under the GIL. */
  int detached;            /* the readers that run without the GIL, or -1 for such a writer */
  int waiting;             /* the threads that wait for them */
  PyThread_type_lock busy; /* held while `detached` is not 0 */
} Handle;

/* guard.c: the C ABI's rule for threads. */

typedef enum { READ, WRITE } Access;

/* Waits until the access is allowed. It stays so until Python code next runs, so convert all
 * arguments first. Returns whether other threads ran meanwhile. */
bool await_access(Handle *self, Access access);
/* Bracket a long call, during which other threads run. */
PyThreadState *detach(Handle *self, Access access);
void attach(Handle *self, PyThreadState *state);

/* keys.c */

typedef struct {
  const void *data;
  size_t len;
  uint8_t integer[8];
  PyObject *copy;
} Key;

/* Finds the bytes of a key, which last as long as `object` and until `key_release`. Raises and
 * returns false for anything that the filter does not take. */
bool key_from(const Handle *self, PyObject *object, Key *key);
static inline void key_release(Key *key) { Py_XDECREF(key->copy); }
/* Writes 32-bit code points as UTF-8, which takes no more room than they do, or raises. */
bool encode_points(const uint8_t *points, size_t count, uint8_t *to, size_t *len);

/* batch.c */

PyObject *run_buffers(Handle *self, PyObject *args);
PyObject *run_iterable(Handle *self, PyObject *args);
PyObject *run_padded(Handle *self, PyObject *args);

/* open.c */

PyObject *open_empty(Handle *self, PyObject *args);
PyObject *open_bytes(Handle *self, PyObject *args);
PyObject *open_path(Handle *self, PyObject *args);
PyObject *open_copy(Handle *self, PyObject *args);
PyObject *close_handle(Handle *self, PyObject *unused);

/* handle.c */

extern PyType_Spec handle_spec;
/* An "O&" converter to `Handle *`. */
int to_handle(PyObject *object, void *out);

/* module.c */

/* Raises the exception for an error, and returns NULL. */
PyObject *fail(bloomwire_status status);
PyObject *fail_at(bloomwire_status status, int cause, PyObject *path);
PyObject *none_or_fail(bloomwire_status status);
PyObject *float_or_fail(bloomwire_status status, const double *value);
/* A geometry is the tuple (kind, cells, hashes, generations, capacity, rate). */
int to_geometry(PyObject *object, void *out);
PyObject *from_geometry(const bloomwire_geometry *geometry);

#endif
