/* Key rules, hashers, and batches in every layout. */

#include "filters.h"

enum { KEYS = 3001, HALF = 1000 };

static uint64_t integers[KEYS], offsets64[KEYS + 1];
static uint32_t offsets32[KEYS + 1];
static uint8_t bytes[KEYS * 8], results[KEYS];
static bloomwire_slice slices[KEYS];
static bloomwire_digest digests[KEYS], batch_digests[KEYS];

/* The same keys in each layout. They repeat, so that some inserts are not new. */
static void lay_out(const bloomwire_hasher *hasher) {
  for (uint32_t i = 0; i < KEYS; i++) {
    integers[i] = i % 900 * UINT64_C(0x9e3779b97f4a7c15) + i / HALF;
    for (uint32_t j = 0; j < 8; j++) bytes[i * 8 + j] = (uint8_t)(integers[i] >> 8 * j);
    offsets64[i + 1] = offsets32[i + 1] = (i + 1) * 8;
    slices[i] = (bloomwire_slice){bytes + i * 8, 8};
    OK(bloomwire_hasher_digest_u64(hasher, integers[i], &digests[i]));
  }
}

static void batches_equal_single_calls(uint32_t kind, uint32_t hash) {
  const bloomwire_keys layouts[] = {
      bloomwire_keys_u64(integers, KEYS),
      bloomwire_keys_fixed(bytes, 8, KEYS),
      bloomwire_keys_offsets32(bytes, sizeof bytes, offsets32, KEYS),
      bloomwire_keys_offsets64(bytes, sizeof bytes, offsets64, KEYS),
      bloomwire_keys_slices(slices, KEYS),
      bloomwire_keys_digests(digests, KEYS),
  };
  bloomwire_options options = BLOOMWIRE_OPTIONS_INIT;
  bloomwire_hasher hasher;
  options.hash = hash;
  OK(bloomwire_hasher_init(&hasher, &options));
  lay_out(&hasher);

  for (const bloomwire_keys *all = layouts; all < layouts + COUNT(layouts); all++) {
    bloomwire_filter single = holding(kind, &options, KEYS, 0),
                     told = holding(kind, &options, KEYS, 0),
                     silent = holding(kind, &options, KEYS, 0);
    bloomwire_keys some = *all;
    some.count = HALF;
    OK(bloomwire_insert_batch(&silent, &some, NULL));
    OK(bloomwire_insert_batch(&told, &some, results));
    for (size_t i = 0; i < HALF; i++) {
      STATUS(results[i], bloomwire_insert_digest(&single, digests[i]));
    }
    CHECK(same_file(&told, &single) && same_file(&silent, &single));

    OK(bloomwire_contains_batch(&told, all, results));
    for (size_t i = 0; i < KEYS; i++) STATUS(results[i], bloomwire_contains_u64(&single, integers[i]));
    CHECK(all_bytes_are(BLOOMWIRE_MAYBE, results, HALF) && memchr(results, BLOOMWIRE_ABSENT, KEYS));

    OK(bloomwire_hasher_digest_batch(&hasher, all, batch_digests));
    CHECK(memcmp(batch_digests, digests, sizeof digests) == 0);
    bloomwire_free(&single);
    bloomwire_free(&told);
    bloomwire_free(&silent);
  }
}

static void bad_batch(bloomwire_status wanted, bloomwire_keys keys) {
  bloomwire_options options = BLOOMWIRE_OPTIONS_INIT;
  options.key_length = 8;
  bloomwire_filter filter = filled(BLOOMWIRE_KIND_BLOCKED, &options, 0);
  bloomwire_info info = info_of(&filter);
  memset(results, 0, sizeof results);
  STATUS(wanted, bloomwire_contains_batch(&filter, &keys, results));
  CHECK(all_bytes_are(BLOOMWIRE_MAYBE, results, keys.count));
  memset(results, 0, sizeof results);
  STATUS(wanted, bloomwire_insert_batch(&filter, &keys, results));
  CHECK(all_bytes_are(BLOOMWIRE_MAYBE, results, keys.count));
  STATUS(wanted, bloomwire_insert_batch(&filter, &keys, NULL));
  CHECK(all_bytes_are(0, info.payload, info.payload_len));
  bloomwire_free(&filter);
}

static void a_bad_batch_answers_maybe_and_inserts_nothing(void) {
  const uint32_t falling[] = {0, 16, 8};
  const uint64_t beyond[] = {0, 8, UINT64_MAX};
  bloomwire_keys unknown = bloomwire_keys_u64(integers, 2);
  unknown.layout = 7;
  bad_batch(BLOOMWIRE_ERROR_INVALID_ARGUMENT, unknown);
  bad_batch(BLOOMWIRE_ERROR_INVALID_ARGUMENT, bloomwire_keys_u64(NULL, 2));
  bad_batch(BLOOMWIRE_ERROR_INVALID_BATCH, bloomwire_keys_fixed(bytes, 0, 2));
  bad_batch(BLOOMWIRE_ERROR_INVALID_BATCH, bloomwire_keys_fixed(bytes, SIZE_MAX, 2));
  bad_batch(BLOOMWIRE_ERROR_KEY_LENGTH, bloomwire_keys_fixed(bytes, 7, 2));
  bad_batch(BLOOMWIRE_ERROR_INVALID_BATCH, bloomwire_keys_offsets32(bytes, 16, falling, 2));
  bad_batch(BLOOMWIRE_ERROR_INVALID_BATCH, bloomwire_keys_offsets32(bytes, 15, offsets32, 2));
  bad_batch(BLOOMWIRE_ERROR_INVALID_BATCH, bloomwire_keys_offsets64(bytes, 16, beyond, 2));
  bad_batch(BLOOMWIRE_ERROR_INVALID_ARGUMENT, bloomwire_keys_offsets64(bytes, 16, NULL, 2));
  slices[KEYS - 1].len = 7;
  bad_batch(BLOOMWIRE_ERROR_KEY_LENGTH, bloomwire_keys_slices(slices, KEYS));
  slices[KEYS - 1].data = NULL;
  bad_batch(BLOOMWIRE_ERROR_INVALID_ARGUMENT, bloomwire_keys_slices(slices, KEYS));
  bad_batch(BLOOMWIRE_OK, bloomwire_keys_offsets32(NULL, 0, NULL, 0));
}

static void keys_are_their_bytes(void) {
  bloomwire_filter filter = filled(BLOOMWIRE_KIND_CLASSIC, NULL, 0);
  const int8_t minus_two = -2;
  ABSENT(bloomwire_insert(&filter, NULL, 0));
  MAYBE(bloomwire_contains(&filter, "", 0));
  ABSENT(bloomwire_contains(&filter, "", 1));
  ABSENT(bloomwire_insert_u64(&filter, (uint64_t)minus_two));
  MAYBE(bloomwire_contains(&filter, "\xfe\xff\xff\xff\xff\xff\xff\xff", 8));
  MAYBE(bloomwire_contains_prefix(&filter, "undecided", 9));
  bloomwire_free(&filter);
}

static void rules_apply_and_are_described(void) {
  bloomwire_options options = BLOOMWIRE_OPTIONS_INIT;
  options.ignore_case = 2;
  options.prefix = 4;
  options.key_length = 6;
  options.key_type = BLOOMWIRE_KEY_TYPE_HEX;
  options.seed = UINT64_MAX;
  options.secret = SECRET;
  bloomwire_filter filter = filled(BLOOMWIRE_KIND_CLASSIC, &options, 0);
  bloomwire_info info = info_of(&filter);
  CHECK(info.hash == BLOOMWIRE_HASH_SIPHASH13 && info.ignore_case == 1 && info.prefix == 4);
  CHECK(info.key_length == 6 && info.key_type == BLOOMWIRE_KEY_TYPE_HEX);
  CHECK(info.seed == UINT64_MAX && info.has_secret == 1);

  ABSENT(bloomwire_insert(&filter, "User:1", 6));
  MAYBE(bloomwire_contains(&filter, "uSER:2", 6));
  FAILS(KEY_LENGTH, bloomwire_contains(&filter, "other", 5));
  MAYBE(bloomwire_contains_prefix(&filter, "USER", 4));
  MAYBE(bloomwire_contains_prefix(&filter, "zzz", 3));
  ABSENT(bloomwire_contains_prefix(&filter, "zzzz", 4));
  bloomwire_free(&filter);
}

static void one_digest_serves_equal_hashers(void) {
  const bloomwire_slice parts[] = {{"ten", 3}, {NULL, 0}, {"ant/7", 5}};
  bloomwire_filter filter = filled(BLOOMWIRE_KIND_BLOCKED, NULL, 0);
  bloomwire_options options = BLOOMWIRE_OPTIONS_INIT;
  bloomwire_hasher own, alone;
  bloomwire_digest digest;
  OK(bloomwire_hasher_of(&own, &filter));
  OK(bloomwire_hasher_init(&alone, NULL));
  OK(bloomwire_hasher_compare(&own, &alone));
  OK(bloomwire_hasher_digest_parts(&alone, parts, COUNT(parts), &digest));
  ABSENT(bloomwire_insert_digest(&filter, digest));
  MAYBE(bloomwire_contains(&filter, "tenant/7", 8));

  options.seed = 1;
  OK(bloomwire_hasher_init(&alone, &options));
  FAILS(MISMATCH_SEED, bloomwire_hasher_compare(&own, &alone));
  bloomwire_free(&filter);
}

int main(void) {
  EACH_KIND_THAT_CAN(kind, INSERT) {
    batches_equal_single_calls(kind, BLOOMWIRE_HASH_SIPHASH13);
    batches_equal_single_calls(kind, BLOOMWIRE_HASH_XXH3);
    batches_equal_single_calls(kind, BLOOMWIRE_HASH_MIX64);
  }
  a_bad_batch_answers_maybe_and_inserts_nothing();
  keys_are_their_bytes();
  rules_apply_and_are_described();
  one_digest_serves_equal_hashers();
  return 0;
}
