/* Filters of domains and addresses, against the golden vectors, and keys of several parts. */

#include "check.h"
#include "golden.h"

#include <bloomwire_inline.h>

static int32_t read_file(void *context, uint64_t offset, void *buffer, size_t len) {
  const golden_filter *vector = (const golden_filter *)context;
  CHECK(len <= 64 && offset + len <= vector->file.len);
  memcpy(buffer, (const uint8_t *)vector->file.data + offset, len);
  return 0;
}

static void probe(const bloomwire_filter *filter, const golden_filter *vector) {
  uint8_t own[8];
  size_t own_len;
  for (const golden_step *step = vector->steps; step < vector->steps + vector->step_count; step++) {
    const int wanted = step->result == ERROR ? step->status : step->result == YES;
    if (step->operation != PROBE) continue;
    CHECK(bloomwire_contains(filter, step->bytes.data, step->bytes.len) == wanted);
  }
  CHECK(bloomwire_contains_u64(filter, 1) < 0);
  CHECK(bloomwire_read_metadata(filter, own, sizeof own, &own_len) == BLOOMWIRE_OK);
  CHECK(own_len == vector->metadata.len && memcmp(own, vector->metadata.data, own_len) == 0);
}

static void build(bloomwire_filter *filter, const golden_filter *vector) {
  const golden_step *step = vector->steps;
  bloomwire_builder builder;
  if (vector->geometry.kind != BLOOMWIRE_KIND_STATIC) {
    CHECK(bloomwire_create(filter, &vector->geometry, &vector->options) == BLOOMWIRE_OK);
    for (; step->operation == INSERT; step++) {
      CHECK(bloomwire_insert(filter, step->bytes.data, step->bytes.len) >= 0);
    }
    return;
  }
  CHECK(bloomwire_builder_create(&builder, vector->geometry.rate, &vector->options) == BLOOMWIRE_OK);
  for (; step->operation != PROBE; step++) {
    CHECK((step->operation == INSERT ? bloomwire_builder_insert : bloomwire_builder_exclude)(
              &builder, step->bytes.data, step->bytes.len) == BLOOMWIRE_OK);
  }
  CHECK(bloomwire_builder_build(&builder, filter) == BLOOMWIRE_OK);
  bloomwire_builder_free(&builder);
}

static void check_vector(const golden_filter *vector) {
  static uint8_t file[2048];
  const uint8_t *const secret = vector->options.secret;
  const size_t len = vector->file.len;
  bloomwire_filter filter;
  bloomwire_inline other;
  size_t written;
  check_case = vector->name;
  build(&filter, vector);
  CHECK(bloomwire_set_metadata(&filter, vector->metadata.data, vector->metadata.len) == BLOOMWIRE_OK);
  CHECK(bloomwire_write_at(&filter, 0, file, sizeof file, &written) == BLOOMWIRE_OK);
  CHECK(written == len && memcmp(file, vector->file.data, len) == 0);
  probe(&filter, vector);
  CHECK(bloomwire_inline_borrow(&other, &filter, secret) < 0);
  bloomwire_free(&filter);

  const int is_xxh3 = vector->options.hash == BLOOMWIRE_HASH_XXH3;
  const bloomwire_hash_part *part =
      is_xxh3 ? bloomwire_use_xxh3_blocklist() : bloomwire_use_siphash13_blocklist();
  CHECK(bloomwire_view_with(&filter, vector->use_kind(), part, file, len, secret) == BLOOMWIRE_OK);
  probe(&filter, vector);
  CHECK(bloomwire_external(&filter, read_file, (void *)(uintptr_t)vector, secret) == BLOOMWIRE_OK);
  probe(&filter, vector);

  part = is_xxh3 ? bloomwire_use_xxh3_verbatim() : bloomwire_use_siphash13_verbatim();
  CHECK(bloomwire_view_with(&filter, vector->use_kind(), part, file, len, secret) ==
        BLOOMWIRE_ERROR_MISMATCH_KEY_RULES);
  if (vector->geometry.kind == BLOOMWIRE_KIND_BLOCKED) {
    CHECK(bloomwire_inline_resume(&other, file, len, secret) == BLOOMWIRE_OK);
    CHECK(bloomwire_inline_insert(&other, "::1", 3) == BLOOMWIRE_ERROR_BLOCKLIST_UNSUPPORTED);
  }
}

static void check_tuples(void) {
  const bloomwire_slice parts[] = {{"acme", 4}, {"42", 2}};
  bloomwire_hasher hasher;
  bloomwire_digest whole, first, second;
  check_case = "tuples";
  CHECK(bloomwire_hasher_init(&hasher, NULL) == BLOOMWIRE_OK);
  CHECK(bloomwire_hasher_digest_tuple(&hasher, parts, 2, &whole) == BLOOMWIRE_OK);
  CHECK(bloomwire_hasher_digest_tuple(&hasher, parts, 1, &first) == BLOOMWIRE_OK);
  CHECK(bloomwire_hasher_digest_u64(&hasher, 42, &second) == BLOOMWIRE_OK);
  CHECK(first.opaque != whole.opaque);
  CHECK(bloomwire_hasher_join(&hasher, &first, &second, 1) == BLOOMWIRE_OK);
  CHECK(first.opaque == whole.opaque);
  CHECK(bloomwire_hasher_digest_tuple(&hasher, parts, 0, &whole) == BLOOMWIRE_ERROR_INVALID_ARGUMENT);
  CHECK(bloomwire_hasher_join(&hasher, &first, NULL, 1) == BLOOMWIRE_ERROR_INVALID_ARGUMENT);
}

int main(void) {
  for (size_t i = 0; i < COUNT(golden_blocklists); i++) check_vector(&golden_blocklists[i]);
  check_tuples();
  return 0;
}
