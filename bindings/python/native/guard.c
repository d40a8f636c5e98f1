/* Short calls hold the GIL, which makes each the only one running. Long calls give it up, and
 * calls that would clash with them wait. */

#include "native.h"

static Handle *handles; /* all of them */
static int forks;       /* those that have begun and not ended */

bool guard_init(Handle *self) {
  self->next = handles;
  self->link = &handles;
  if (handles != NULL) handles->link = &self->next;
  handles = self;
  return (self->busy = PyThread_allocate_lock()) != NULL;
}

void guard_free(Handle *self) {
  *self->link = self->next;
  if (self->next != NULL) self->next->link = self->link;
  if (self->busy != NULL) PyThread_free_lock(self->busy);
}

static bool clashes(const Handle *self, Access access) {
  return access == WRITE ? self->detached != 0 : self->detached < 0;
}

bool await_access(Handle *self, Access access) {
  if (!clashes(self, access)) return false;
  self->waiting++;
  do {
    Py_BEGIN_ALLOW_THREADS
    PyThread_acquire_lock(self->busy, WAIT_LOCK);
    PyThread_release_lock(self->busy);
    Py_END_ALLOW_THREADS
  } while (clashes(self, access));
  self->waiting--;
  return true;
}

void await_both(Handle *self, Access access, Handle *other) {
  do {
    await_access(self, access);
  } while (await_access(other, READ));
}

PyThreadState *detach(Handle *self, Access access) {
  await_access(self, access);
  /* While a thread waits, long calls keep the GIL, so that a run of them cannot starve it. */
  if (self->waiting > 0 || (forks > 0 && access == WRITE)) return NULL;
  if (self->detached == 0) PyThread_acquire_lock(self->busy, WAIT_LOCK);
  self->detached += access == WRITE ? -1 : 1;
  return PyEval_SaveThread();
}

void attach(Handle *self, PyThreadState *state) {
  if (state == NULL) return;
  PyEval_RestoreThread(state);
  self->detached += self->detached < 0 ? 1 : -1;
  if (self->detached == 0) PyThread_release_lock(self->busy);
}

/* A child must not inherit half of a change, so a fork waits for the writers, and no more detach. */
PyObject *before_fork(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused)) {
  forks++;
  for (Handle *handle = handles; handle != NULL;) {
    if (handle->detached >= 0) {
      handle = handle->next;
      continue;
    }
    Py_INCREF((PyObject *)handle);
    await_access(handle, READ);
    Py_DECREF((PyObject *)handle);
    handle = handles; /* the list may have changed meanwhile */
  }
  return Py_NewRef(Py_None);
}

PyObject *after_fork_in_parent(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused)) {
  forks -= forks > 0;
  return Py_NewRef(Py_None);
}

/* The threads that read or waited are not in the child, and may have left a lock in any state. */
PyObject *after_fork_in_child(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused)) {
  forks = 0;
  for (Handle *handle = handles; handle != NULL; handle = handle->next) {
    if (handle->detached == 0 && handle->waiting == 0) continue;
    PyThread_type_lock fresh = PyThread_allocate_lock();
    if (fresh == NULL) return PyErr_NoMemory();
    handle->busy = fresh;
    handle->detached = handle->waiting = 0;
  }
  return Py_NewRef(Py_None);
}
