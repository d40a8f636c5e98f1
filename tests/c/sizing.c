/* From keys and rate to a geometry. */

#include <math.h>

#include "filters.h"

static void the_textbook_figures(void) {
  bloomwire_textbook_size size;
  OK(bloomwire_textbook(1000000, 0.01, &size));
  CHECK(size.bits == 9585059 && size.hashes == 7);
  CHECK(near(size.mib, 1.142628074, 1e-9) && near(size.bits_per_key, 9.585059, 1e-6));
}

static void plans_hold_their_rate(void) {
  EACH_KIND(kind) {
    bloomwire_geometry geometry = planned(kind, 5000, 0.01);
    bloomwire_filter filter;
    double expected, estimated;
    CHECK(geometry.kind == kind && geometry.rate == 0.01);
    CHECK(geometry.capacity == (kind == BLOOMWIRE_KIND_ELASTIC ? UINT64_C(1) << 32 : 5000));
    OK(bloomwire_geometry_rate_at(&geometry, 5000, &expected));
    CHECK(expected > 0 && expected <= 0.01);

    filter = holding(kind, NULL, 5000, 5000);
    CHECK(found_in_range(&filter, 0, 5000) == 5000);
    double measured = (double)found_in_range(&filter, 5000, 205000) / 200000;
    OK(bloomwire_estimated_rate(&filter, &estimated));
    /* Five standard deviations of the sample; then some five of the filter's own fill. */
    CHECK(near(measured, estimated, 5 * sqrt(estimated / 200000)));
    CHECK(estimated < 0.012);
    bloomwire_free(&filter);
  }
}

static void the_default_kind_follows_the_rate(void) {
  bloomwire_filter filter;
  CHECK(planned(BLOOMWIRE_KIND_DEFAULT, 100, 0.01).kind == BLOOMWIRE_KIND_BLOCKED);
  CHECK(planned(BLOOMWIRE_KIND_DEFAULT, 100, 1e-4).kind == BLOOMWIRE_KIND_CLASSIC);
  OK(bloomwire_new(&filter, 0, 0.99));
  ABSENT(bloomwire_insert(&filter, "a", 1));
  MAYBE(bloomwire_contains(&filter, "a", 1));
  bloomwire_free(&filter);
}

static void the_macros_agree_with_the_functions(void) {
  for (uint64_t keys = 1; keys < 300; keys += 7) {
    EACH_KIND_THAT_CAN(kind, INSERT) {
      bloomwire_geometry g = planned(kind, keys, 0.02);
      const uint64_t bytes[] = {BLOOMWIRE_CLASSIC_BYTES(g.cells), BLOOMWIRE_BLOCKED_BYTES(g.cells),
                                BLOOMWIRE_COUNTING_BYTES(g.cells),
                                BLOOMWIRE_SCALABLE_BYTES(g.cells),
                                BLOOMWIRE_WINDOW_BYTES(g.cells, g.generations),
                                0,
                                BLOOMWIRE_CUCKOO_BYTES(g.cells, g.hashes),
                                BLOOMWIRE_TIMED_BYTES(g.cells, g.generations),
                                BLOOMWIRE_ELASTIC_BYTES(g.cells)};
      const int grows = kind == BLOOMWIRE_KIND_SCALABLE || kind == BLOOMWIRE_KIND_ELASTIC;
      bloomwire_filter filter;
      uint64_t later;
      CHECK(bloomwire_geometry_bytes(&g) == bytes[kind - 1]);
      OK(bloomwire_geometry_bytes_at(&g, 100000, &later));
      CHECK(grows ? later > 100000 : later == bytes[kind - 1]);
      OK(bloomwire_create(&filter, &g, NULL));
      OK(bloomwire_set_metadata(&filter, "v1", 2));
      CHECK(bloomwire_file_len(&filter) == BLOOMWIRE_FILE_BYTES(bytes[kind - 1], 2));
      bloomwire_free(&filter);
    }
  }
}

static void a_packet_has_any_length(void) {
  bloomwire_sizing sizing = BLOOMWIRE_SIZING_INIT;
  bloomwire_geometry geometry;
  bloomwire_filter filter;
  uint64_t keys;
  sizing.bytes = 51;
  sizing.rate = 0.01;
  OK(bloomwire_plan_bare(&sizing, &geometry));
  OK(bloomwire_create(&filter, &geometry, NULL));
  insert_range(&filter, 0, 30);
  OK(bloomwire_bare_keys(&filter, &keys));
  CHECK(bloomwire_bare_len(&filter) == 51 && near((double)keys, 30, 5));
  STATUS(0, bloomwire_bare_is_overfull(&filter));
  insert_range(&filter, 30, 100);
  STATUS(1, bloomwire_bare_is_overfull(&filter));
  bloomwire_free(&filter);
}

static void any_two_give_the_third(void) {
  const bloomwire_sizing blank = BLOOMWIRE_SIZING_INIT;
  bloomwire_sizing sizing = blank;
  bloomwire_geometry geometry;
  sizing.kind = BLOOMWIRE_KIND_CLASSIC;
  sizing.bytes = 1200;
  FAILS(INVALID_SIZING, bloomwire_solve(&sizing, &geometry));
  sizing.keys = 1000;
  OK(bloomwire_solve(&sizing, &geometry));
  CHECK(geometry.cells == 9600 && near(geometry.rate, 0.01, 0.0003));
  sizing.rate = 0.01;
  FAILS(INVALID_SIZING, bloomwire_solve(&sizing, &geometry));
  sizing.keys = 0;
  OK(bloomwire_solve(&sizing, &geometry));
  CHECK(near((double)geometry.capacity, 1000, 5));

  sizing = blank;
  sizing.kind = BLOOMWIRE_KIND_CLASSIC;
  sizing.keys = 6400;
  sizing.bits_per_key = 10;
  sizing.hashes = 3;
  OK(bloomwire_solve(&sizing, &geometry));
  CHECK(geometry.cells == 64000 && geometry.hashes == 3);

  sizing = blank;
  sizing.kind = BLOOMWIRE_KIND_WINDOW;
  sizing.keys = 1000;
  sizing.rate = 0.01;
  sizing.generations = 9;
  OK(bloomwire_solve(&sizing, &geometry));
  CHECK(geometry.generations == 9);
}

static void impossible_requests_name_their_cause(void) {
  const double rates[] = {0, 1, -0.5, NAN, INFINITY};
  bloomwire_geometry geometry;
  bloomwire_textbook_size size;
  bloomwire_filter filter;
  memset(&geometry, 0xa5, sizeof geometry);
  for (size_t i = 0; i < COUNT(rates); i++) {
    FAILS(INVALID_RATE, bloomwire_plan(BLOOMWIRE_KIND_DEFAULT, 10, rates[i], &geometry));
    FAILS(INVALID_RATE, bloomwire_textbook(10, rates[i], &size));
    FAILS(INVALID_RATE, bloomwire_new(&filter, 10, rates[i]));
  }
  FAILS(RATE_UNREACHABLE, bloomwire_plan(BLOOMWIRE_KIND_CLASSIC, 1000, 1e-30, &geometry));
  FAILS(TOO_LARGE, bloomwire_plan(BLOOMWIRE_KIND_CLASSIC, UINT64_C(1) << 60, 0.5, &geometry));
  FAILS(UNKNOWN_KIND, bloomwire_plan(99, 10, 0.01, &geometry));
  FAILS(UNKNOWN_KIND, bloomwire_plan(257, 10, 0.01, &geometry));
  CHECK(all_bytes_are(0xa5, &geometry, sizeof geometry));
}

static void bad_geometries_are_refused(void) {
  const bloomwire_geometry bad[] = {
      {BLOOMWIRE_KIND_CLASSIC, 7, 0, 0, 0, 0, 0},     {BLOOMWIRE_KIND_CLASSIC, 0, 0, 0, 64, 0, 0},
      {BLOOMWIRE_KIND_CLASSIC, 65, 0, 0, 64, 0, 0},   {BLOOMWIRE_KIND_CLASSIC, 263, 0, 0, 64, 0, 0},
      {BLOOMWIRE_KIND_CLASSIC, 7, 2, 0, 64, 0, 0},    {BLOOMWIRE_KIND_CLASSIC, 7, 0, 1, 64, 0, 0},
      {BLOOMWIRE_KIND_BLOCKED, 7, 0, 0, 512, 0, 0},   {BLOOMWIRE_KIND_BLOCKED, 8, 0, 0, 500, 0, 0},
      {BLOOMWIRE_KIND_WINDOW, 7, 1, 0, 64, 10, 0.01},
  };
  for (size_t i = 0; i < COUNT(bad); i++) {
    bloomwire_filter filter;
    double rate;
    CHECK(bloomwire_geometry_bytes(&bad[i]) == 0);
    FAILS(INVALID_GEOMETRY, bloomwire_create(&filter, &bad[i], NULL));
    FAILS(INVALID_GEOMETRY, bloomwire_geometry_rate_at(&bad[i], 1, &rate));
  }
}

int main(void) {
  the_textbook_figures();
  plans_hold_their_rate();
  the_default_kind_follows_the_rate();
  the_macros_agree_with_the_functions();
  a_packet_has_any_length();
  any_two_give_the_third();
  impossible_requests_name_their_cause();
  bad_geometries_are_refused();
  return 0;
}
