/* What each kind does that the others do not. */

#include "filters.h"

static void every_kind_estimates(void) {
  EACH_KIND(kind) {
    bloomwire_filter filter = filled(kind, NULL, 1000), flooded = filled(kind, NULL, 10000);
    double keys;
    OK(bloomwire_estimated_keys(&filter, &keys));
    CHECK(near(keys, 1000, 50));
    STATUS(0, bloomwire_is_overfull(&filter));
    STATUS(kind <= BLOOMWIRE_KIND_COUNTING || CAN(kind, EXPIRE), bloomwire_is_overfull(&flooded));
    CHECK(CAN(kind, TURN) || found_in_range(&flooded, 0, 10000) == 10000);
    CHECK((info_of(&flooded).layers > 1) == (kind == BLOOMWIRE_KIND_SCALABLE));
    bloomwire_free(&filter);
    bloomwire_free(&flooded);
  }
}

static void clearing_gives_the_empty_filter(void) {
  EACH_KIND_THAT_CAN(kind, INSERT) {
    bloomwire_filter filter = holding(kind, NULL, 9000, 9000), empty = holding(kind, NULL, 9000, 0);
    if (kind == BLOOMWIRE_KIND_SCALABLE) insert_range(&filter, 9000, 20000);
    OK(bloomwire_clear(&filter));
    CHECK(same_file(&filter, &empty));
    bloomwire_free(&filter);
    bloomwire_free(&empty);
  }
}

static void other_kinds_refuse_and_stay_the_same(void) {
  EACH_KIND(kind) {
    bloomwire_filter filter = filled(kind, NULL, 10), before = filled(kind, NULL, 10), made;
    const bloomwire_status refusal =
        CAN(kind, INSERT) ? BLOOMWIRE_ERROR_UNSUPPORTED : BLOOMWIRE_ERROR_IMMUTABLE;
    uint32_t count;
    double size;
    if (!CAN(kind, REMOVE)) {
      STATUS(refusal, bloomwire_remove_u64(&filter, 1));
      STATUS(refusal, bloomwire_count_u64(&filter, 1, &count));
    }
    if (kind != BLOOMWIRE_KIND_COUNTING) {
      FAILS(UNSUPPORTED, bloomwire_to_classic(&made, &filter, NULL, 0));
    }
    if (!CAN(kind, TURN)) STATUS(refusal, bloomwire_turn(&filter));
    if (!CAN(kind, EXPIRE)) STATUS(refusal, bloomwire_advance(&filter, 1));
    if (!CAN(kind, MERGE)) {
      STATUS(refusal, bloomwire_union(&filter, &before));
      STATUS(refusal, bloomwire_intersect(&filter, &before));
      STATUS(refusal, bloomwire_estimated_union(&filter, &before, &size));
    }
    if (!CAN(kind, FOLD)) {
      STATUS(refusal, bloomwire_fold(&filter, 0.1));
      STATUS(refusal, bloomwire_fold_to(&filter, 64));
    }
    FAILS(UNSUPPORTED, bloomwire_set_kernel(&filter, "mmx"));
    CHECK(same_file(&filter, &before));
    bloomwire_free(&filter);
    bloomwire_free(&before);
  }
}

static void elastic_needs_no_size(void) {
  bloomwire_filter filter;
  OK(bloomwire_new_elastic(&filter, 0.01));
  insert_range(&filter, 0, 20000);
  FAILS(NOT_REMOVABLE, bloomwire_remove_u64(&filter, 1));
  OK(bloomwire_fold(&filter, 0.01));
  CHECK(found_in_range(&filter, 0, 20000) == 20000 && info_of(&filter).payload_len < 30000);
  bloomwire_free(&filter);
}

static void counting_removes_and_counts(void) {
  bloomwire_filter filter = filled(BLOOMWIRE_KIND_COUNTING, NULL, 500);
  block before = file_of(&filter);
  uint32_t count;
  ABSENT(bloomwire_remove(&filter, "A", 1));
  ABSENT(bloomwire_insert(&filter, "A", 1));
  MAYBE(bloomwire_insert(&filter, "A", 1));
  OK(bloomwire_count(&filter, "A", 1, &count));
  CHECK(count == 2);
  MAYBE(bloomwire_remove(&filter, "A", 1));
  MAYBE(bloomwire_remove(&filter, "A", 1));
  CHECK(has_file(&filter, before.data, before.len));

  for (int i = 0; i < 300; i++) CHECK(bloomwire_insert_u64(&filter, 7777) >= 0);
  OK(bloomwire_count_u64(&filter, 7777, &count));
  CHECK(count == UINT32_MAX);
  for (int i = 0; i < 300; i++) MAYBE(bloomwire_remove_u64(&filter, 7777));
  CHECK(found_in_range(&filter, 0, 500) == 500);
  free(before.data);
  bloomwire_free(&filter);
}

static void counting_exports_the_classic_filter(void) {
  bloomwire_filter counting = filled(BLOOMWIRE_KIND_COUNTING, NULL, 900);
  bloomwire_filter classic = filled(BLOOMWIRE_KIND_CLASSIC, NULL, 900), made;
  block memory = dirty((size_t)BLOOMWIRE_CLASSIC_BYTES(info_of(&counting).geometry.cells));
  OK(bloomwire_to_classic(&made, &counting, NULL, 0));
  CHECK(same_file(&made, &classic));
  bloomwire_free(&made);
  FAILS(BUFFER_TOO_SMALL, bloomwire_to_classic(&made, &counting, memory.data, memory.len - 1));
  OK(bloomwire_to_classic(&made, &counting, memory.data, memory.len));
  CHECK(same_file(&made, &classic) && info_of(&made).payload == memory.data);
  free(memory.data);
  bloomwire_free(&counting);
  bloomwire_free(&classic);
}

static void scalable_fills_its_buffer_and_loses_nothing(void) {
  bloomwire_geometry geometry = planned(BLOOMWIRE_KIND_SCALABLE, 1, 0.01);
  block memory = dirty(4000), larger = dirty(40000);
  bloomwire_filter filter;
  uint64_t keys = 0;
  OK(bloomwire_init(&filter, &geometry, NULL, memory.data, memory.len));
  while (bloomwire_insert_u64(&filter, keys) >= 0) keys++;
  block full = file_of(&filter);
  FAILS(FULL, bloomwire_insert_u64(&filter, keys));
  CHECK(keys > 1000 && found_in_range(&filter, 0, keys) == keys);
  CHECK(has_file(&filter, full.data, full.len));

  memcpy(larger.data, full.data, full.len);
  OK(bloomwire_resume(&filter, larger.data, larger.len, NULL));
  insert_range(&filter, keys, 10000);
  CHECK(found_in_range(&filter, 0, 10000) == 10000);
  CHECK(found_in_range(&filter, 10000, 110000) < 1000);
  free(full.data);
  free(memory.data);
  free(larger.data);
}

static void a_window_keeps_the_latest_keys(void) {
  bloomwire_filter filter = filled(BLOOMWIRE_KIND_WINDOW, NULL, 1000);
  for (uint64_t end = 1000; end < 10000; end += 111) {
    CHECK(found_in_range(&filter, end - 1000, end) == 1000);
    insert_range(&filter, end, end + 111);
  }
  CHECK(found_in_range(&filter, 0, 8000) < 120);
  for (uint32_t i = info_of(&filter).geometry.generations; i > 0; i--) OK(bloomwire_turn(&filter));
  CHECK(found_in_range(&filter, 0, 11000) == 0);
  bloomwire_free(&filter);
}

int main(void) {
  every_kind_estimates();
  clearing_gives_the_empty_filter();
  elastic_needs_no_size();
  other_kinds_refuse_and_stay_the_same();
  counting_removes_and_counts();
  counting_exports_the_classic_filter();
  scalable_fills_its_buffer_and_loses_nothing();
  a_window_keeps_the_latest_keys();
  return 0;
}
