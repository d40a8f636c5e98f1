/* Keys that are removed or expire, and the names and abilities that say which kinds can. */

#include "filters.h"

static void names(void) {
  CHECK(strcmp(bloomwire_kind_name(BLOOMWIRE_KIND_CUCKOO), "cuckoo") == 0);
  CHECK(strcmp(bloomwire_hash_name(BLOOMWIRE_HASH_MIX64), "mix64") == 0);
  CHECK(strcmp(bloomwire_key_type_name(BLOOMWIRE_KEY_TYPE_HEX), "hex") == 0);
  CHECK(strcmp(bloomwire_status_name(BLOOMWIRE_ERROR_NO_CLOCK), "NO_CLOCK") == 0);
  CHECK(!bloomwire_kind_name(99) && !bloomwire_status_name(BLOOMWIRE_OK));
  STATUS(1, bloomwire_kind_supports(BLOOMWIRE_KIND_CUCKOO, BLOOMWIRE_ABILITY_REMOVE));
  STATUS(0, bloomwire_kind_supports(BLOOMWIRE_KIND_WINDOW, BLOOMWIRE_ABILITY_EXPIRE));
}

static void removes_digests(void) {
  const bloomwire_geometry geometry = planned(BLOOMWIRE_KIND_CUCKOO, 100, 0.001);
  block memory = dirty((size_t)bloomwire_geometry_bytes(&geometry));
  bloomwire_filter filter;
  bloomwire_hasher hasher;
  bloomwire_digest digest;
  uint32_t count;
  OK(bloomwire_init_with(&filter, bloomwire_use_cuckoo(), bloomwire_use_mix64(), &geometry, NULL,
                         memory.data, memory.len));
  FAILS(KEY_LENGTH, bloomwire_contains(&filter, "ada", 3));
  OK(bloomwire_hasher_of(&hasher, &filter));
  OK(bloomwire_hasher_digest_u64(&hasher, 7, &digest));
  ABSENT(bloomwire_insert_u64(&filter, 7));
  MAYBE(bloomwire_insert_u64(&filter, 7));
  MAYBE(bloomwire_remove_digest(&filter, digest));
  OK(bloomwire_count_digest(&filter, digest, &count));
  CHECK(count == 1);
  free(memory.data);
}

static void expires(void) {
  const bloomwire_geometry geometry = planned(BLOOMWIRE_KIND_TIMED, 100, 0.001);
  block memory = dirty((size_t)BLOOMWIRE_TIMED_BYTES(geometry.cells, geometry.generations));
  bloomwire_options options = BLOOMWIRE_OPTIONS_INIT;
  bloomwire_filter filter;
  bloomwire_clock clock;
  options.unicode = BLOOMWIRE_UNICODE_CASELESS;
  OK(bloomwire_init_with(&filter, bloomwire_use_timed(), bloomwire_use_xxh3_ignore_case(),
                         &geometry, &options, memory.data, memory.len));
  FAILS(NO_CLOCK, bloomwire_get_clock(&filter, &clock));
  OK(bloomwire_start_clock(&filter, 60, 600));
  ABSENT(bloomwire_insert(&filter, "\303\211MILE", 6));
  MAYBE(bloomwire_contains_at(&filter, "e\314\201mile", 7, 660));
  ABSENT(bloomwire_contains_at(&filter, "e\314\201mile", 7, 720));
  STATUS(1, bloomwire_advance(&filter, 720));
  OK(bloomwire_get_clock(&filter, &clock));
  CHECK(clock.duration == 60 && clock.now == 720);
  free(memory.data);
}

int main(void) {
  names();
  removes_digests();
  expires();
  return 0;
}
