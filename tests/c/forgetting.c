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

static void follows_a_tick_that_wraps(void) {
  bloomwire_filter filter = filled(BLOOMWIRE_KIND_TIMED, NULL, 0);
  bloomwire_hasher hasher;
  bloomwire_digest digest;
  OK(bloomwire_hasher_of(&hasher, &filter));
  OK(bloomwire_hasher_digest_u64(&hasher, 7, &digest));
  OK(bloomwire_start_clock(&filter, 60, UINT32_MAX - 10));
  ABSENT(bloomwire_insert_u64(&filter, 7));
  MAYBE(bloomwire_contains_at_u64(&filter, 7, UINT64_C(40) + UINT32_MAX));
  ABSENT(bloomwire_contains_at_digest(&filter, digest, UINT64_C(200) + UINT32_MAX));
  FAILS(CLOCK_BEHIND, bloomwire_advance(&filter, 40));
  STATUS(1, bloomwire_advance_tick(&filter, 40));
  MAYBE(bloomwire_contains_u64(&filter, 7));
  STATUS(1, bloomwire_advance_tick(&filter, 200));
  ABSENT(bloomwire_contains_u64(&filter, 7));
  bloomwire_free(&filter);
}

static void reads_the_wall_clock(void) {
  bloomwire_filter filter = filled(BLOOMWIRE_KIND_TIMED, NULL, 0);
  OK(bloomwire_start_clock(&filter, 60, 600));
  ABSENT(bloomwire_insert_u64(&filter, 7));
  OK(bloomwire_set_clock_unit(&filter, BLOOMWIRE_CLOCK_SECONDS));
  ABSENT(bloomwire_contains_u64(&filter, 7)); /* It went in during 1970. */
  bloomwire_free(&filter);

  filter = filled(BLOOMWIRE_KIND_TIMED, NULL, 0);
  OK(bloomwire_start_wall_clock(&filter, 3600000));
  ABSENT(bloomwire_insert_u64(&filter, 7));
  MAYBE(bloomwire_contains_u64(&filter, 7));
  bloomwire_free(&filter);
}

int main(void) {
  names();
  removes_digests();
  expires();
  follows_a_tick_that_wraps();
  reads_the_wall_clock();
  return 0;
}
