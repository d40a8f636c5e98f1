/* The golden vectors, through every way to make or open a filter, and on every kernel. */

#include "filters.h"
#include "golden.h"

static bloomwire_status apply(bloomwire_filter *filter, const golden_step *step) {
  const bloomwire_slice key = step->bytes;
  switch (step->operation) {
    case INSERT:
      return key.data ? bloomwire_insert(filter, key.data, key.len)
                      : bloomwire_insert_u64(filter, step->integer);
    case REMOVE:
      return key.data ? bloomwire_remove(filter, key.data, key.len)
                      : bloomwire_remove_u64(filter, step->integer);
    case TURN: return bloomwire_turn(filter);
    case START_CLOCK: return bloomwire_start_clock(filter, step->duration, step->now);
    case ADVANCE: return bloomwire_advance(filter, step->now);
    default:
      return key.data ? bloomwire_contains(filter, key.data, key.len)
                      : bloomwire_contains_u64(filter, step->integer);
  }
}

static bloomwire_status expected(const golden_step *step) {
  if (step->result == ERROR) return step->status;
  /* An insert's "yes, it was new" is ABSENT. */
  return (step->result == YES) != (step->operation == INSERT) ? BLOOMWIRE_MAYBE : BLOOMWIRE_ABSENT;
}

static void probe_and_free(bloomwire_filter *filter, const golden_filter *golden) {
  bloomwire_hasher hasher;
  OK(bloomwire_hasher_of(&hasher, filter));
  for (const golden_step *step = golden->steps; step < golden->steps + golden->step_count; step++) {
    const bloomwire_slice key = step->bytes;
    bloomwire_digest digest;
    if (step->operation != PROBE) continue;
    STATUS(expected(step), apply(filter, step));
    if (step->result == ERROR) continue;
    OK(key.data ? bloomwire_hasher_digest(&hasher, key.data, key.len, &digest)
                : bloomwire_hasher_digest_u64(&hasher, step->integer, &digest));
    CHECK(digest.opaque == step->digest);
    STATUS(expected(step), bloomwire_contains_digest(filter, digest));
  }
  bloomwire_free(filter);
}

static void build_and_free(bloomwire_filter *filter, const golden_filter *golden) {
  OK(bloomwire_set_metadata(filter, golden->metadata.data, golden->metadata.len));
  for (size_t i = 0; i < golden->step_count; i++) {
    STATUS(expected(&golden->steps[i]), apply(filter, &golden->steps[i]));
  }
  CHECK(has_file(filter, golden->file.data, golden->file.len));
  probe_and_free(filter, golden);
}

static void builds(const golden_filter *golden) {
  static const char *const kernels[] = {"scalar", "avx2", "avx512", "neon"};
  const bloomwire_geometry *geometry = &golden->geometry;
  /* An elastic filter may have been larger before its removals. */
  const size_t peak = geometry->kind == BLOOMWIRE_KIND_ELASTIC ? 1 << 16 : 0;
  block memory = dirty(golden->file.len - BLOOMWIRE_FILE_BYTES(0, golden->metadata.len) + peak + 1);
  bloomwire_filter filter;
  for (size_t i = 0; i < COUNT(kernels); i++) {
    OK(bloomwire_create(&filter, geometry, &golden->options));
    if (bloomwire_set_kernel(&filter, kernels[i]) == BLOOMWIRE_OK) {
      CHECK(strcmp(info_of(&filter).kernel, kernels[i]) == 0);
    } else {
      CHECK(i > 0);
    }
    build_and_free(&filter, golden);
  }
  OK(bloomwire_init(&filter, geometry, &golden->options, memory.data + 1, memory.len - 1));
  build_and_free(&filter, golden);
  OK(bloomwire_init_with(&filter, golden->use_kind(), golden->use_hash(), geometry,
                         &golden->options, memory.data, memory.len));
  build_and_free(&filter, golden);
  free(memory.data);
}

static void builds_static(const golden_filter *golden) {
  bloomwire_builder builder;
  bloomwire_filter filter;
  OK(bloomwire_builder_create(&builder, golden->geometry.rate, &golden->options));
  for (const golden_step *step = golden->steps; step->operation != PROBE; step++) {
    const int is_member = step->operation == INSERT || step->operation == INSERT_RANGE;
    const int is_range = step->operation == INSERT_RANGE || step->operation == EXCLUDE_RANGE;
    for (uint64_t i = 0; i < (is_range ? step->end - step->integer : 1); i++) {
      const uint64_t number = step->integer + i;
      const bloomwire_keys key =
          step->bytes.data ? bloomwire_keys_slices(&step->bytes, 1) : bloomwire_keys_u64(&number, 1);
      OK(is_member ? bloomwire_builder_insert_batch(&builder, &key)
                   : bloomwire_builder_exclude_batch(&builder, &key));
    }
  }
  OK(bloomwire_builder_build(&builder, &filter));
  bloomwire_builder_free(&builder);
  OK(bloomwire_set_metadata(&filter, golden->metadata.data, golden->metadata.len));
  CHECK(has_file(&filter, golden->file.data, golden->file.len));
  probe_and_free(&filter, golden);
}

static void opens(const golden_filter *golden) {
  const bloomwire_kind_part *kind = golden->use_kind();
  const bloomwire_hash_part *hash = golden->use_hash();
  const uint8_t *secret = golden->options.secret;
  const size_t front = BLOOMWIRE_FILE_BYTES(0, golden->metadata.len);
  block memory = dirty(golden->file.len + 1), file = {memory.data + 1, golden->file.len};
  bloomwire_filter f;
  memcpy(file.data, golden->file.data, file.len);

#define OPENS(call) (OK(call), probe_and_free(&f, golden))
  OPENS(bloomwire_view(&f, file.data, file.len, secret));
  OPENS(bloomwire_view_with(&f, kind, hash, file.data, file.len, secret));
  OPENS(bloomwire_view_unverified(&f, file.data, file.len, secret));
  OPENS(bloomwire_view_payload(&f, &golden->geometry, &golden->options, file.data + front,
                               file.len - front));
  OPENS(bloomwire_resume(&f, file.data, file.len, secret));
  OPENS(bloomwire_resume_with(&f, kind, hash, file.data, file.len, secret));
  OPENS(bloomwire_external(&f, read_block, &file, secret));
  OPENS(bloomwire_external_with(&f, kind, hash, read_block, &file, secret));
  OPENS((OK(bloomwire_from_bytes(&f, file.data, file.len, secret)),
         bloomwire_save(&f, "golden.bloom")));
  OPENS(bloomwire_load(&f, "golden.bloom", secret));
  OPENS(bloomwire_map(&f, "golden.bloom", secret));
  OPENS(bloomwire_map_unverified(&f, "golden.bloom", secret));
  free(memory.data);
}

static void combines(const golden_combination *golden) {
  bloomwire_filter first, second, made;
  OK(bloomwire_view(&first, golden->first.data, golden->first.len, NULL));
  OK(bloomwire_view(&second, golden->second.data, golden->second.len, NULL));

  OK(bloomwire_copy(&made, &first));
  OK(bloomwire_union(&made, &second));
  CHECK(has_file(&made, golden->both.data, golden->both.len));
  bloomwire_free(&made);

  OK(bloomwire_copy(&made, &first));
  OK(bloomwire_intersect(&made, &second));
  CHECK(has_file(&made, golden->common.data, golden->common.len));
  bloomwire_free(&made);

  OK(bloomwire_copy(&made, &first));
  OK(bloomwire_fold_to(&made, golden->folded_payload.len));
  bloomwire_info info = info_of(&made);
  CHECK(info.payload_len == golden->folded_payload.len);
  CHECK(info.geometry.cells == golden->folded_cells);
  CHECK(memcmp(info.payload, golden->folded_payload.data, info.payload_len) == 0);
  bloomwire_free(&made);
}

int main(void) {
  for (size_t i = 0; i < COUNT(golden_filters); i++) {
    check_case = golden_filters[i].name;
    builds(&golden_filters[i]);
    opens(&golden_filters[i]);
  }
  for (size_t i = 0; i < COUNT(golden_static); i++) {
    check_case = golden_static[i].name;
    builds_static(&golden_static[i]);
    opens(&golden_static[i]);
  }
  for (size_t i = 0; i < COUNT(golden_combinations); i++) {
    check_case = golden_combinations[i].name;
    combines(&golden_combinations[i]);
  }
  return 0;
}
