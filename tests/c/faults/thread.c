/* A deliberate fault, to show that the sanitizer sees the library's writes: two threads insert
 * into a plain filter. */

#include <pthread.h>

#include "../filters.h"

static void *insert(void *filter) {
  insert_range(filter, 0, 1000);
  return NULL;
}

int main(void) {
  bloomwire_filter filter = filled(BLOOMWIRE_KIND_CLASSIC, NULL, 0);
  pthread_t other;
  CHECK(pthread_create(&other, NULL, insert, &filter) == 0);
  insert(&filter);
  CHECK(pthread_join(other, NULL) == 0);
  bloomwire_free(&filter);
  return 0;
}
