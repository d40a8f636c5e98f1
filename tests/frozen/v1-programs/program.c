/* Every function, struct, constant and macro of bloomwire.h. */
#include <assert.h>
#include <bloomwire.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#define SHOW(value) printf("%s = %lld\n", #value, (long long)(value))
#define OK(call) assert((call) >= 0)

/* A struct with bytes after it, which a library that knows a longer one must leave alone. */
#define FENCED(type) struct { type it; char fence[8]; }
#define FENCE "fencing"

static const uint8_t secret[BLOOMWIRE_SECRET_BYTES + 1] = "0123456789abcdef";
static uint64_t memory[1024], spare[1024];
static uint8_t file[8192];

static unsigned sum(const void *bytes, size_t len) {
  unsigned total = 0;
  for (size_t i = 0; i < len; i++) total = total * 31 + ((const uint8_t *)bytes)[i];
  return total;
}

static int32_t read_file(void *context, uint64_t offset, void *buffer, size_t len) {
  memcpy(buffer, (const uint8_t *)context + offset, len);
  return 0;
}

static void describe(const bloomwire_filter *filter) {
  FENCED(bloomwire_info) fenced = {BLOOMWIRE_INFO_INIT, FENCE};
  const bloomwire_info *info = &fenced.it;
  OK(bloomwire_get_info(filter, &fenced.it));
  assert(strcmp(fenced.fence, FENCE) == 0 && info->size > 0 && info->kernel != NULL);
  const bloomwire_geometry *shape = &info->geometry;
  printf("kind %u, k %u, G %u, m %llu, n %llu, p %.4f, %u layers; ", shape->kind, shape->hashes,
         shape->generations, (unsigned long long)shape->cells, (unsigned long long)shape->capacity,
         shape->rate, info->layers);
  printf("hasher %u %u %u %u %u %u %llu; %zu bytes %x; %zu of metadata %x\n", info->hash,
         info->ignore_case, info->prefix, info->key_length, info->key_type, info->has_secret,
         (unsigned long long)info->seed, info->payload_len, sum(info->payload, info->payload_len),
         info->metadata_len, sum(info->metadata, info->metadata_len));
}

/* Checks that the handle holds "ada", and frees it. */
static void finish(bloomwire_filter *filter) {
  assert(bloomwire_contains(filter, "ada", 3) == BLOOMWIRE_MAYBE);
  bloomwire_free(filter);
  assert(bloomwire_contains(filter, "ada", 3) == BLOOMWIRE_ERROR_INVALID_HANDLE);
}

static void constants(void) {
  SHOW(BLOOMWIRE_KIND_DEFAULT); SHOW(BLOOMWIRE_KIND_CLASSIC); SHOW(BLOOMWIRE_KIND_BLOCKED);
  SHOW(BLOOMWIRE_KIND_COUNTING); SHOW(BLOOMWIRE_KIND_SCALABLE); SHOW(BLOOMWIRE_KIND_WINDOW);
  SHOW(BLOOMWIRE_HEADER_BYTES); SHOW(BLOOMWIRE_KEYS_U64); SHOW(BLOOMWIRE_KEYS_FIXED);
  SHOW(BLOOMWIRE_KEYS_OFFSETS32); SHOW(BLOOMWIRE_KEYS_OFFSETS64); SHOW(BLOOMWIRE_KEYS_SLICES);
  SHOW(BLOOMWIRE_KEYS_DIGESTS); SHOW(BLOOMWIRE_SECRET_BYTES); SHOW(BLOOMWIRE_HASH_DEFAULT);
  SHOW(BLOOMWIRE_HASH_SIPHASH13); SHOW(BLOOMWIRE_HASH_XXH3); SHOW(BLOOMWIRE_KEY_TYPE_TEXT);
  SHOW(BLOOMWIRE_KEY_TYPE_HEX); SHOW(BLOOMWIRE_KEY_TYPE_INT); SHOW(BLOOMWIRE_OK);
  SHOW(BLOOMWIRE_ABSENT); SHOW(BLOOMWIRE_MAYBE); SHOW(BLOOMWIRE_ERROR_INVALID_ARGUMENT);
  SHOW(BLOOMWIRE_ERROR_INVALID_HANDLE); SHOW(BLOOMWIRE_ERROR_READ_ONLY);
  SHOW(BLOOMWIRE_ERROR_INVALID_RATE); SHOW(BLOOMWIRE_ERROR_RATE_UNREACHABLE);
  SHOW(BLOOMWIRE_ERROR_TOO_LARGE); SHOW(BLOOMWIRE_ERROR_INVALID_GEOMETRY);
  SHOW(BLOOMWIRE_ERROR_INVALID_SIZING); SHOW(BLOOMWIRE_ERROR_OUT_OF_MEMORY);
  SHOW(BLOOMWIRE_ERROR_BUFFER_TOO_SMALL); SHOW(BLOOMWIRE_ERROR_FULL);
  SHOW(BLOOMWIRE_ERROR_KEY_LENGTH); SHOW(BLOOMWIRE_ERROR_INVALID_BATCH);
  SHOW(BLOOMWIRE_ERROR_UNSUPPORTED); SHOW(BLOOMWIRE_ERROR_NOT_A_FILTER);
  SHOW(BLOOMWIRE_ERROR_UNKNOWN_VERSION); SHOW(BLOOMWIRE_ERROR_UNKNOWN_KIND);
  SHOW(BLOOMWIRE_ERROR_UNKNOWN_HASH); SHOW(BLOOMWIRE_ERROR_UNKNOWN_FLAGS);
  SHOW(BLOOMWIRE_ERROR_UNKNOWN_KEY_TYPE); SHOW(BLOOMWIRE_ERROR_TRUNCATED);
  SHOW(BLOOMWIRE_ERROR_HEADER_CHECKSUM); SHOW(BLOOMWIRE_ERROR_PAYLOAD_CHECKSUM);
  SHOW(BLOOMWIRE_ERROR_MALFORMED); SHOW(BLOOMWIRE_ERROR_SECRET_REQUIRED);
  SHOW(BLOOMWIRE_ERROR_WRONG_SECRET); SHOW(BLOOMWIRE_ERROR_SECRET_UNSUPPORTED);
  SHOW(BLOOMWIRE_ERROR_METADATA_TOO_LONG); SHOW(BLOOMWIRE_ERROR_IO);
  SHOW(BLOOMWIRE_ERROR_MISMATCH_KIND); SHOW(BLOOMWIRE_ERROR_MISMATCH_SIZE);
  SHOW(BLOOMWIRE_ERROR_MISMATCH_HASHES); SHOW(BLOOMWIRE_ERROR_MISMATCH_HASH);
  SHOW(BLOOMWIRE_ERROR_MISMATCH_SEED); SHOW(BLOOMWIRE_ERROR_MISMATCH_SECRET);
  SHOW(BLOOMWIRE_ERROR_MISMATCH_KEY_RULES);
  SHOW(BLOOMWIRE_CLASSIC_BYTES(1000) + BLOOMWIRE_BLOCKED_BYTES(1024));
  SHOW(BLOOMWIRE_COUNTING_BYTES(1000) + BLOOMWIRE_SCALABLE_BYTES(1024));
  SHOW(BLOOMWIRE_FILE_BYTES(BLOOMWIRE_WINDOW_BYTES(1000, 4), 6));
  SHOW(sizeof(bloomwire_filter) + sizeof(bloomwire_hasher) + sizeof(bloomwire_concurrent));
  assert(*bloomwire_version() && *bloomwire_strerror(BLOOMWIRE_ERROR_FULL));
}

static void sizing(void) {
  FENCED(bloomwire_sizing) request = {BLOOMWIRE_SIZING_INIT, FENCE};
  FENCED(bloomwire_geometry) shape = {{0, 0, 0, 0, 0, 0, 0}, FENCE};
  bloomwire_textbook_size book;
  uint64_t bytes;
  double rate;
  request.it.kind = BLOOMWIRE_KIND_WINDOW, request.it.generations = 3, request.it.hashes = 6;
  request.it.keys = 1000, request.it.rate = 0.01;
  OK(bloomwire_solve(&request.it, &shape.it));
  SHOW(bloomwire_geometry_bytes(&shape.it));
  request.it.rate = 0, request.it.bits_per_key = 20;
  OK(bloomwire_solve(&request.it, &shape.it));
  SHOW(shape.it.cells + shape.it.reserved);
  request.it.bits_per_key = 0, request.it.bytes = 4096;
  OK(bloomwire_solve(&request.it, &shape.it));
  OK(bloomwire_geometry_bytes_at(&shape.it, 5000, &bytes));
  OK(bloomwire_geometry_rate_at(&shape.it, 1000, &rate));
  OK(bloomwire_textbook(1000000, 0.01, &book));
  printf("%llu %.6f; %llu %llu %.3f %.3f\n", (unsigned long long)bytes, rate,
         (unsigned long long)book.bits, (unsigned long long)book.hashes, book.bits_per_key, book.mib);
  SHOW(bloomwire_plan(BLOOMWIRE_KIND_DEFAULT, 10, 1.0, &shape.it));
  assert(strcmp(shape.fence, FENCE) == 0);
}

static void one_kind(uint32_t kind, const bloomwire_kind_part *code, uint32_t hash,
                     const bloomwire_hash_part *hashing) {
  FENCED(bloomwire_options) options = {BLOOMWIRE_OPTIONS_INIT, FENCE};
  FENCED(bloomwire_filter) fenced = {{{0}}, FENCE};
  bloomwire_filter *filter = &fenced.it, other;
  bloomwire_geometry shape;
  uint64_t len;
  size_t written;
  uint32_t count = 0;
  double keys, rate;
  int passed = 0;
  options.it.hash = hash, options.it.seed = 7;
  OK(bloomwire_plan(kind, 120, 0.01, &shape));
  OK(bloomwire_init_with(filter, code, hashing, &shape, &options.it, memory, sizeof memory));
  /* As many programs do, this one drops the status of calls that cannot fail for it. */
  bloomwire_insert(filter, "ada", 3);
  for (uint64_t key = 0; key < 100; key++) bloomwire_insert_u64(filter, key);
  for (uint64_t key = 1000; key < 11000; key++) passed += bloomwire_contains_u64(filter, key);
  OK(bloomwire_set_metadata(filter, "list 7", 6));
  describe(filter);
  OK(bloomwire_estimated_keys(filter, &keys));
  OK(bloomwire_estimated_rate(filter, &rate));
  printf("  %d %.1f %.4f %d", passed, keys, rate, bloomwire_is_overfull(filter));

  OK(bloomwire_write(filter, file, sizeof file));
  OK(bloomwire_write_at(filter, 10, file + 10, 100, &written));
  OK(bloomwire_peek_file_len(file, BLOOMWIRE_HEADER_BYTES, &len));
  assert(len == bloomwire_file_len(filter) && written == 100);
  printf("; file %x", sum(file, len));
  OK(bloomwire_view(&other, file, len, NULL));
  printf("; %d", bloomwire_insert(&other, "bob", 3));
  finish(&other);
  OK(bloomwire_view_with(&other, code, hashing, file, len, NULL)), finish(&other);
  OK(bloomwire_view_unverified(&other, file, len, NULL)), finish(&other);
  OK(bloomwire_view_payload(&other, &shape, &options.it, file + 128, len - 128)), finish(&other);
  OK(bloomwire_external(&other, read_file, file, NULL)), finish(&other);
  OK(bloomwire_external_with(&other, code, hashing, read_file, file, NULL)), finish(&other);
  OK(bloomwire_resume(&other, file, sizeof file, NULL)), finish(&other);
  OK(bloomwire_resume_with(&other, code, hashing, file, sizeof file, NULL)), finish(&other);
  OK(bloomwire_from_bytes(&other, file, len, NULL)), finish(&other);
  OK(bloomwire_copy(&other, filter)), finish(&other);

  printf(" %d", bloomwire_count(filter, "ada", 3, &count));
  printf(" %d", bloomwire_count_u64(filter, 7, &count));
  printf(" %d", bloomwire_remove(filter, "ada", 3));
  printf(" %d", bloomwire_remove_u64(filter, 7));
  printf(" %d %d\n", bloomwire_turn(filter), count == 1);
  bloomwire_clear(filter);
  assert(bloomwire_contains_u64(filter, 8) == BLOOMWIRE_ABSENT);
  bloomwire_free(filter);
  assert(strcmp(fenced.fence, FENCE) == 0);
}

static void rules_and_files(void) {
  bloomwire_options options = BLOOMWIRE_OPTIONS_INIT;
  bloomwire_geometry shape = {BLOOMWIRE_KIND_CLASSIC, 3, 0, 0, 1000, 100, 0.05};
  bloomwire_filter filter, other;
  options.ignore_case = 1, options.prefix = 2, options.key_length = 3;
  options.key_type = BLOOMWIRE_KEY_TYPE_HEX, options.secret = secret;
  OK(bloomwire_create(&filter, &shape, &options));
  SHOW(bloomwire_insert(&filter, "ADZ", 3));
  SHOW(bloomwire_contains(&filter, "ad", 2));
  SHOW(bloomwire_contains_prefix(&filter, "zz", 2));
  describe(&filter);
  OK(bloomwire_save(&filter, "ruled.bloom")), finish(&filter);
  OK(bloomwire_load(&other, "ruled.bloom", secret)), finish(&other);
  OK(bloomwire_map(&other, "ruled.bloom", secret)), finish(&other);
  OK(bloomwire_map_unverified(&other, "ruled.bloom", secret)), finish(&other);
  SHOW(bloomwire_load(&other, "ruled.bloom", NULL));
  SHOW(bloomwire_load(&other, "missing.bloom", NULL) == BLOOMWIRE_ERROR_IO && errno == ENOENT);
  SHOW(bloomwire_view(&other, file + 1, sizeof file - 1, NULL));
  SHOW(bloomwire_init(&other, &shape, NULL, memory, 8));

  options.hash = BLOOMWIRE_HASH_XXH3, options.secret = NULL;
  OK(bloomwire_init_with(&filter, bloomwire_use_classic(), bloomwire_use_xxh3_ignore_case(), &shape,
                         &options, memory, sizeof memory));
  OK(bloomwire_insert(&filter, "ADA", 3)), finish(&filter);
}

static void batches_and_digests(void) {
  const uint64_t numbers[] = {1, 2}, wide[] = {0, 3, 4};
  const uint32_t narrow[] = {0, 2, 4};
  const bloomwire_slice slices[] = {{"a", 1}, {"da", 2}};
  bloomwire_digest digests[2], whole, joined;
  bloomwire_hasher fresh, own;
  bloomwire_filter filter;
  uint8_t results[2];
  OK(bloomwire_new(&filter, 1000, 0.01));
  OK(bloomwire_set_kernel(&filter, "scalar"));
  OK(bloomwire_hasher_init(&fresh, NULL));
  OK(bloomwire_hasher_of(&own, &filter));
  SHOW(bloomwire_hasher_compare(&fresh, &own));
  OK(bloomwire_hasher_digest(&own, "ada", 3, &whole));
  OK(bloomwire_hasher_digest_parts(&own, slices, 2, &joined));
  assert(whole.opaque == joined.opaque);
  SHOW(bloomwire_insert_digest(&filter, whole));
  const bloomwire_keys by_hand = {BLOOMWIRE_KEYS_U64, 2, numbers, 0, NULL};
  OK(bloomwire_hasher_digest_batch(&own, &by_hand, digests));
  OK(bloomwire_hasher_digest_u64(&own, 3, &digests[1]));
  const bloomwire_keys batches[] = {
      bloomwire_keys_u64(numbers, 2),
      bloomwire_keys_fixed("abcd", 2, 2),
      bloomwire_keys_offsets32("abcd", 4, narrow, 2),
      bloomwire_keys_offsets64("adaz", 4, wide, 2),
      bloomwire_keys_slices(slices, 2),
      bloomwire_keys_digests(digests, 2),
  };
  for (size_t i = 0; i < sizeof batches / sizeof *batches; i++) {
    OK(bloomwire_insert_batch(&filter, &batches[i], results));
    printf("%u: %d %d", batches[i].layout, results[0], results[1]);
    OK(bloomwire_contains_batch(&filter, &batches[i], results));
    printf(", then %d %d\n", results[0], results[1]);
  }
  SHOW(bloomwire_contains_digest(&filter, digests[1]));
  describe(&filter), finish(&filter);
}

static void combining(void) {
  bloomwire_filter counting, a, b;
  bloomwire_geometry shape;
  double either, both;
  OK(bloomwire_plan(BLOOMWIRE_KIND_COUNTING, 1000, 0.01, &shape));
  OK(bloomwire_init(&counting, &shape, NULL, memory, sizeof memory));
  OK(bloomwire_insert(&counting, "ada", 3));
  OK(bloomwire_to_classic(&a, &counting, NULL, 0));
  OK(bloomwire_to_classic(&b, &counting, spare, sizeof spare));
  OK(bloomwire_insert_u64(&a, 1)), OK(bloomwire_insert_u64(&b, 2));
  OK(bloomwire_estimated_union(&a, &b, &either));
  OK(bloomwire_estimated_intersection(&a, &b, &both));
  printf("%.1f %.1f\n", either, both);
  SHOW(bloomwire_union(&a, &counting));
  OK(bloomwire_union(&a, &b)), OK(bloomwire_fold_to(&a, 512)), describe(&a);
  OK(bloomwire_fold(&a, 0.001)), describe(&a), finish(&a);
  OK(bloomwire_to_classic(&a, &counting, NULL, 0));
  OK(bloomwire_intersect(&b, &a)), describe(&b);
  finish(&a), finish(&b), finish(&counting);
}

static void concurrent(void) {
  const uint64_t numbers[] = {1, 2};
  const bloomwire_keys first = bloomwire_keys_u64(numbers, 1), all = bloomwire_keys_u64(numbers, 2);
  bloomwire_concurrent lent, owned;
  bloomwire_geometry shape;
  bloomwire_filter copy;
  uint8_t results[2];
  OK(bloomwire_plan(BLOOMWIRE_KIND_DEFAULT, 1000, 0.01, &shape));
  OK(bloomwire_concurrent_init(&lent, &shape, NULL, memory, sizeof memory));
  OK(bloomwire_concurrent_create(&owned, &shape, NULL));
  SHOW(bloomwire_concurrent_insert(&lent, "ada", 3));
  SHOW(bloomwire_concurrent_insert_u64(&lent, 7));
  OK(bloomwire_concurrent_insert_batch(&lent, &first));
  OK(bloomwire_concurrent_snapshot(&copy, &lent, NULL, 0));
  OK(bloomwire_concurrent_union(&owned, &copy));
  SHOW(bloomwire_concurrent_contains(&owned, "ada", 3));
  SHOW(bloomwire_concurrent_contains_u64(&owned, 8));
  OK(bloomwire_concurrent_contains_batch(&owned, &all, results));
  printf("%d %d\n", results[0], results[1]);
  describe(&copy), finish(&copy);
  bloomwire_concurrent_free(&lent), bloomwire_concurrent_free(&owned);
}

int main(void) {
  const bloomwire_kind_part *kinds[] = {bloomwire_use_classic(), bloomwire_use_blocked(),
                                        bloomwire_use_counting(), bloomwire_use_scalable(),
                                        bloomwire_use_window()};
  constants();
  sizing();
  for (uint32_t kind = BLOOMWIRE_KIND_CLASSIC; kind <= BLOOMWIRE_KIND_WINDOW; kind++) {
    one_kind(kind, kinds[kind - 1], BLOOMWIRE_HASH_SIPHASH13, bloomwire_use_siphash13());
    one_kind(kind, kinds[kind - 1], BLOOMWIRE_HASH_XXH3, bloomwire_use_xxh3());
  }
  rules_and_files();
  batches_and_digests();
  combining();
  concurrent();
  return 0;
}
