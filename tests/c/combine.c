/* Set operations and folding. */

#include "filters.h"

static void unites_and_intersects(uint32_t kind) {
  bloomwire_filter a = filled(kind, NULL, 600), b = filled(kind, NULL, 0), common;
  double either, both;
  insert_range(&b, 400, 1000);
  OK(bloomwire_estimated_union(&a, &b, &either));
  OK(bloomwire_estimated_intersection(&a, &b, &both));
  CHECK(near(either, 1000, 50) && near(both, 200, 50));

  OK(bloomwire_copy(&common, &a));
  OK(bloomwire_intersect(&common, &b));
  CHECK(found_in_range(&common, 400, 600) == 200 && found_in_range(&common, 0, 1000) < 210);
  OK(bloomwire_union(&a, &b));
  CHECK(found_in_range(&a, 0, 1000) == 1000);
  FAILS(INVALID_ARGUMENT, bloomwire_union(&a, &a));
  bloomwire_free(&a);
  bloomwire_free(&b);
  bloomwire_free(&common);
}

static void folds(uint32_t kind) {
  bloomwire_geometry roomy = planned(kind, 20000, 0.01);
  bloomwire_filter filter;
  double rate;
  OK(bloomwire_create(&filter, &roomy, NULL));
  insert_range(&filter, 0, 1000);
  FAILS(INVALID_RATE, bloomwire_fold(&filter, 0));
  OK(bloomwire_fold(&filter, 0.01));
  OK(bloomwire_estimated_rate(&filter, &rate));
  CHECK(rate <= 0.01 && info_of(&filter).geometry.cells < roomy.cells / 10);
  CHECK(found_in_range(&filter, 0, 1000) == 1000);

  FAILS(RATE_UNREACHABLE, bloomwire_fold(&filter, 1e-6));
  OK(bloomwire_fold_to(&filter, 520));
  CHECK(info_of(&filter).payload_len <= 520 && found_in_range(&filter, 0, 1000) == 1000);
  bloomwire_free(&filter);
}

static void mismatch(bloomwire_status wanted, bloomwire_geometry geometry,
                     bloomwire_options options) {
  bloomwire_filter usual = filled(BLOOMWIRE_KIND_CLASSIC, NULL, 10), odd;
  block before = file_of(&usual);
  double size;
  OK(bloomwire_create(&odd, &geometry, &options));
  OK(bloomwire_insert(&odd, "8 bytes!", 8));
  STATUS(wanted, bloomwire_union(&usual, &odd));
  STATUS(wanted, bloomwire_intersect(&usual, &odd));
  STATUS(wanted, bloomwire_estimated_union(&usual, &odd, &size));
  STATUS(wanted, bloomwire_estimated_intersection(&odd, &usual, &size));
  CHECK(has_file(&usual, before.data, before.len));
  free(before.data);
  bloomwire_free(&usual);
  bloomwire_free(&odd);
}

#define MISMATCH(field, change)                                              \
  do {                                                                       \
    bloomwire_geometry geometry = planned(BLOOMWIRE_KIND_CLASSIC, 1000, 0.01); \
    bloomwire_options options = BLOOMWIRE_OPTIONS_INIT;                      \
    change;                                                                  \
    mismatch(BLOOMWIRE_ERROR_MISMATCH_##field, geometry, options);           \
  } while (0)

int main(void) {
  for (uint32_t kind = BLOOMWIRE_KIND_CLASSIC; kind <= BLOOMWIRE_KIND_COUNTING; kind++) {
    unites_and_intersects(kind);
    folds(kind);
  }
  MISMATCH(KIND, geometry.kind = BLOOMWIRE_KIND_COUNTING);
  MISMATCH(SIZE, geometry.cells++);
  MISMATCH(HASHES, geometry.hashes++);
  MISMATCH(HASH, options.hash = BLOOMWIRE_HASH_XXH3);
  MISMATCH(SEED, options.seed = 1);
  MISMATCH(SECRET, options.secret = SECRET);
  MISMATCH(KEY_RULES, options.ignore_case = 1);
  MISMATCH(KEY_RULES, options.prefix = 4);
  MISMATCH(KEY_RULES, options.key_length = 8);
  MISMATCH(KEY_RULES, options.key_type = BLOOMWIRE_KEY_TYPE_INT);
  return 0;
}
