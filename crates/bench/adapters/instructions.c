/* CALLS queries of a blocked XXH3 filter through the library, for Callgrind to count. */
#include <bloomwire.h>

int main(void) {
  bloomwire_options options = BLOOMWIRE_OPTIONS_INIT;
  bloomwire_geometry geometry;
  bloomwire_filter filter;
  options.hash = BLOOMWIRE_HASH_XXH3;
  if (bloomwire_plan(BLOOMWIRE_KIND_BLOCKED, CALLS, 0.01, &geometry) != BLOOMWIRE_OK ||
      bloomwire_create(&filter, &geometry, &options) != BLOOMWIRE_OK) {
    return 1;
  }
  for (uint64_t key = 0; key < CALLS; key++) {
    if (bloomwire_insert_u64(&filter, key) < 0) return 1;
    if (bloomwire_contains_u64(&filter, key) != BLOOMWIRE_MAYBE) return 1;
  }
  bloomwire_free(&filter);
  return 0;
}
