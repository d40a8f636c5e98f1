/* A deliberate fault, to show that the sanitizer sees the library's reads: the key is one byte
 * shorter than the call says. */

#include "../filters.h"

int main(void) {
  bloomwire_filter filter = filled(BLOOMWIRE_KIND_CLASSIC, NULL, 0);
  block key = dirty(31);
  CHECK(bloomwire_contains(&filter, key.data, 32) >= 0);
  free(key.data);
  bloomwire_free(&filter);
  return 0;
}
