/* Short calls hold the GIL, which makes each the only one running. Long calls give it up, and
 * calls that would clash with them wait. */

#include "native.h"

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

PyThreadState *detach(Handle *self, Access access) {
  await_access(self, access);
  /* While a thread waits, long calls keep the GIL, so that a run of them cannot starve it. */
  if (self->waiting > 0) return NULL;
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
