/* Null pointers, dead handles, read-only filters and short buffers: always an error, never
 * "absent". */

#include "filters.h"

static const uint64_t key = 1;
static bloomwire_keys keys;
static bloomwire_geometry geometry;
static bloomwire_filter good, made;
static bloomwire_digest digest;
static uint64_t room[1024];
static uint8_t result;
static uint32_t count;
static double number;
static size_t written;

#define ANSWERS_MAYBE(wanted, call) \
  (result = BLOOMWIRE_ABSENT, STATUS(wanted, call), CHECK(result == BLOOMWIRE_MAYBE))
#define DEAD(call) FAILS(INVALID_HANDLE, call)
#define BAD(call) FAILS(INVALID_ARGUMENT, call)

static void refuses_changes(bloomwire_status error, bloomwire_filter *f) {
  STATUS(error, bloomwire_insert(f, "a", 1));
  STATUS(error, bloomwire_insert_u64(f, key));
  STATUS(error, bloomwire_insert_digest(f, digest));
  STATUS(error, bloomwire_insert_batch(f, &keys, NULL));
  ANSWERS_MAYBE(error, bloomwire_insert_batch(f, &keys, &result));
  STATUS(error, bloomwire_remove(f, "a", 1));
  STATUS(error, bloomwire_remove_u64(f, key));
  STATUS(error, bloomwire_turn(f));
  STATUS(error, bloomwire_clear(f));
  STATUS(error, bloomwire_union(f, &good));
  STATUS(error, bloomwire_intersect(f, &good));
  STATUS(error, bloomwire_fold(f, 0.5));
  STATUS(error, bloomwire_fold_to(f, 8));
  STATUS(error, bloomwire_set_metadata(f, "a", 1));
}

static void dead_filter(bloomwire_filter *f) {
  bloomwire_info info = BLOOMWIRE_INFO_INIT;
  bloomwire_hasher hasher;
  refuses_changes(BLOOMWIRE_ERROR_INVALID_HANDLE, f);
  DEAD(bloomwire_contains(f, "a", 1));
  DEAD(bloomwire_contains_u64(f, key));
  DEAD(bloomwire_contains_digest(f, digest));
  DEAD(bloomwire_contains_prefix(f, "a", 1));
  ANSWERS_MAYBE(BLOOMWIRE_ERROR_INVALID_HANDLE, bloomwire_contains_batch(f, &keys, &result));
  DEAD(bloomwire_count(f, "a", 1, &count));
  DEAD(bloomwire_count_u64(f, key, &count));
  DEAD(bloomwire_copy(&made, f));
  DEAD(bloomwire_to_classic(&made, f, NULL, 0));
  DEAD(bloomwire_union(&good, f));
  DEAD(bloomwire_intersect(&good, f));
  DEAD(bloomwire_estimated_union(f, &good, &number));
  DEAD(bloomwire_estimated_intersection(&good, f, &number));
  DEAD(bloomwire_estimated_keys(f, &number));
  DEAD(bloomwire_estimated_rate(f, &number));
  DEAD(bloomwire_is_overfull(f));
  DEAD(bloomwire_get_info(f, &info));
  DEAD(bloomwire_set_kernel(f, "scalar"));
  DEAD(bloomwire_hasher_of(&hasher, f));
  DEAD(bloomwire_write(f, room, sizeof room));
  DEAD(bloomwire_write_at(f, 0, room, sizeof room, &written));
  DEAD(bloomwire_save(f, "dead.bloom"));
  CHECK(bloomwire_file_len(f) == 0);
  bloomwire_free(f);
}

static void dead_concurrent(bloomwire_concurrent *c) {
  DEAD(bloomwire_concurrent_contains(c, "a", 1));
  DEAD(bloomwire_concurrent_contains_u64(c, key));
  ANSWERS_MAYBE(BLOOMWIRE_ERROR_INVALID_HANDLE,
                bloomwire_concurrent_contains_batch(c, &keys, &result));
  DEAD(bloomwire_concurrent_insert(c, "a", 1));
  DEAD(bloomwire_concurrent_insert_u64(c, key));
  DEAD(bloomwire_concurrent_insert_batch(c, &keys));
  DEAD(bloomwire_concurrent_union(c, &good));
  DEAD(bloomwire_concurrent_snapshot(&made, c, NULL, 0));
  bloomwire_concurrent_free(c);
}

static void dead_hasher(const bloomwire_hasher *h) {
  DEAD(bloomwire_hasher_compare(h, h));
  DEAD(bloomwire_hasher_digest(h, "a", 1, &digest));
  DEAD(bloomwire_hasher_digest_u64(h, key, &digest));
  DEAD(bloomwire_hasher_digest_parts(h, NULL, 0, &digest));
  DEAD(bloomwire_hasher_digest_batch(h, &keys, &digest));
}

static void dead_handles(void) {
  bloomwire_filter filter = filled(BLOOMWIRE_KIND_BLOCKED, NULL, 0);
  bloomwire_concurrent shared;
  bloomwire_hasher hasher;
  dead_filter(NULL);
  bloomwire_free(&filter);
  CHECK(all_bytes_are(0, &filter, sizeof filter));
  dead_filter(&filter);

  dead_concurrent(NULL);
  OK(bloomwire_concurrent_create(&shared, &geometry, NULL));
  DEAD(bloomwire_contains_u64((const bloomwire_filter *)(const void *)&shared, key));
  bloomwire_concurrent_free(&shared);
  CHECK(all_bytes_are(0, &shared, sizeof shared));
  dead_concurrent(&shared);

  dead_hasher(NULL);
  memset(&hasher, 0, sizeof hasher);
  dead_hasher(&hasher);

  DEAD(bloomwire_new(NULL, 10, 0.01));
  DEAD(bloomwire_init(NULL, &geometry, NULL, room, sizeof room));
  DEAD(bloomwire_copy(NULL, &good));
  DEAD(bloomwire_hasher_init(NULL, NULL));
  DEAD(bloomwire_concurrent_create(NULL, &geometry, NULL));
}

static void read_only_filters(void) {
  EACH_KIND(kind) {
    bloomwire_filter source = filled(kind, NULL, 10), view;
    block file = file_of(&source);
    OK(bloomwire_view(&view, file.data, file.len, NULL));
    refuses_changes(BLOOMWIRE_ERROR_READ_ONLY, &view);
    CHECK(has_file(&source, file.data, file.len));
    OK(bloomwire_save(&view, "mapped.bloom"));
    OK(bloomwire_map(&view, "mapped.bloom", NULL));
    refuses_changes(BLOOMWIRE_ERROR_READ_ONLY, &view);
    free(file.data);
    bloomwire_free(&view);
    bloomwire_free(&source);
  }
}

/* A constructor that fails also zeroes the handle. */
#define NOT_MADE(error, call) \
  (memset(&made, 0xa5, sizeof made), FAILS(error, call), CHECK(all_bytes_are(0, &made, sizeof made)))

static void null_arguments_to_constructors(void) {
  const bloomwire_kind_part *kind = bloomwire_use_blocked();
  const bloomwire_hash_part *hash = bloomwire_use_siphash13();
  block file = file_of(&good);
#define REFUSED(call) NOT_MADE(INVALID_ARGUMENT, call)
  REFUSED(bloomwire_create(&made, NULL, NULL));
  REFUSED(bloomwire_init(&made, NULL, NULL, room, sizeof room));
  REFUSED(bloomwire_init(&made, &geometry, NULL, NULL, sizeof room));
  REFUSED(bloomwire_init_with(&made, NULL, hash, &geometry, NULL, room, sizeof room));
  REFUSED(bloomwire_init_with(&made, kind, NULL, &geometry, NULL, room, sizeof room));
  REFUSED(bloomwire_from_bytes(&made, NULL, file.len, NULL));
  REFUSED(bloomwire_view(&made, NULL, file.len, NULL));
  REFUSED(bloomwire_view_with(&made, NULL, hash, file.data, file.len, NULL));
  REFUSED(bloomwire_view_unverified(&made, NULL, file.len, NULL));
  REFUSED(bloomwire_view_payload(&made, &geometry, NULL, NULL, file.len));
  REFUSED(bloomwire_resume(&made, NULL, file.len, NULL));
  REFUSED(bloomwire_resume_with(&made, kind, NULL, file.data, file.len, NULL));
  REFUSED(bloomwire_external(&made, NULL, &file, NULL));
  REFUSED(bloomwire_external_with(&made, NULL, hash, read_block, &file, NULL));
  REFUSED(bloomwire_load(&made, NULL, NULL));
  REFUSED(bloomwire_map(&made, NULL, NULL));
  REFUSED(bloomwire_map_unverified(&made, NULL, NULL));
  free(file.data);
}

static void null_arguments(void) {
  bloomwire_hasher hasher;
  uint64_t len;
  BAD(bloomwire_contains(&good, NULL, 1));
  BAD(bloomwire_contains(&good, "a", SIZE_MAX));
  BAD(bloomwire_contains_prefix(&good, NULL, 1));
  BAD(bloomwire_insert(&good, NULL, 1));
  BAD(bloomwire_remove(&good, NULL, 1));
  BAD(bloomwire_count(&good, "a", 1, NULL));
  BAD(bloomwire_contains_batch(&good, NULL, &result));
  BAD(bloomwire_contains_batch(&good, &keys, NULL));
  BAD(bloomwire_insert_batch(&good, NULL, NULL));
  BAD(bloomwire_estimated_keys(&good, NULL));
  BAD(bloomwire_estimated_rate(&good, NULL));
  BAD(bloomwire_estimated_union(&good, &good, NULL));
  BAD(bloomwire_estimated_intersection(&good, &good, NULL));
  BAD(bloomwire_get_info(&good, NULL));
  BAD(bloomwire_set_kernel(&good, NULL));
  BAD(bloomwire_set_metadata(&good, NULL, 1));
  BAD(bloomwire_save(&good, NULL));
  BAD(bloomwire_write(&good, NULL, sizeof room));
  BAD(bloomwire_write_at(&good, 0, NULL, 1, &written));
  BAD(bloomwire_write_at(&good, 0, room, 1, NULL));
  BAD(bloomwire_peek_file_len(NULL, 64, &len));
  BAD(bloomwire_plan(BLOOMWIRE_KIND_DEFAULT, 1, 0.01, NULL));
  BAD(bloomwire_solve(NULL, &geometry));
  BAD(bloomwire_textbook(1, 0.01, NULL));
  BAD(bloomwire_geometry_bytes_at(NULL, 1, &len));
  BAD(bloomwire_geometry_rate_at(&geometry, 1, NULL));
  CHECK(bloomwire_geometry_bytes(NULL) == 0);
  OK(bloomwire_hasher_init(&hasher, NULL));
  BAD(bloomwire_hasher_digest(&hasher, NULL, 1, &digest));
  BAD(bloomwire_hasher_digest_u64(&hasher, key, NULL));
  BAD(bloomwire_hasher_digest_parts(&hasher, NULL, 1, &digest));
  BAD(bloomwire_hasher_digest_batch(&hasher, &keys, NULL));
}

static void short_buffers(void) {
  EACH_KIND_THAT_CAN(kind, INSERT) {
    bloomwire_geometry shape = planned(kind, 100, 0.01);
    block memory = dirty((size_t)bloomwire_geometry_bytes(&shape) - 1);
    NOT_MADE(BUFFER_TOO_SMALL, bloomwire_init(&made, &shape, NULL, memory.data, memory.len));
    NOT_MADE(BUFFER_TOO_SMALL, bloomwire_init(&made, &shape, NULL, NULL, 0));
    CHECK(bloomwire_view_payload(&made, &shape, NULL, memory.data, memory.len) < 0);
    CHECK(all_bytes_are(0xa5, memory.data, memory.len));
    free(memory.data);
  }
}

#define BAD_OPTION(error, change)                                   \
  do {                                                              \
    bloomwire_options options = BLOOMWIRE_OPTIONS_INIT;             \
    change;                                                         \
    NOT_MADE(error, bloomwire_create(&made, &geometry, &options)); \
  } while (0)

static void bad_options(void) {
  BAD_OPTION(INVALID_ARGUMENT, options.size = 0);
  BAD_OPTION(INVALID_ARGUMENT, options.size += 8);
  BAD_OPTION(INVALID_ARGUMENT, options.prefix = 65536);
  BAD_OPTION(INVALID_ARGUMENT, options.key_length = 65536);
  BAD_OPTION(UNKNOWN_HASH, options.hash = 257);
  BAD_OPTION(UNKNOWN_KEY_TYPE, options.key_type = 99);
  BAD_OPTION(SECRET_UNSUPPORTED, (options.hash = BLOOMWIRE_HASH_XXH3, options.secret = SECRET));
}

static void every_status_has_its_own_text(void) {
  CHECK(bloomwire_status_name(BLOOMWIRE_ERROR_OVERFULL) != NULL);
  for (bloomwire_status a = -255; a <= BLOOMWIRE_OK; a++) {
    if (a < 0 && !bloomwire_status_name(a)) continue;
    CHECK(strcmp(bloomwire_strerror(a), bloomwire_strerror(INT32_MIN)) != 0);
    for (bloomwire_status b = a + 1; b <= BLOOMWIRE_OK; b++) {
      CHECK(strcmp(bloomwire_strerror(a), bloomwire_strerror(b)) != 0);
    }
  }
  CHECK(strlen(bloomwire_strerror(INT32_MAX)) > 0);
  CHECK(strcmp(bloomwire_version(), VERSION) == 0);
  CHECK(bloomwire_size_of("bloomwire_filter") == sizeof(bloomwire_filter));
  CHECK(bloomwire_size_of("filter") == 0 && bloomwire_align_of(NULL) == 0);
}

int main(void) {
  keys = bloomwire_keys_u64(&key, 1);
  good = filled(BLOOMWIRE_KIND_BLOCKED, NULL, 10);
  geometry = info_of(&good).geometry;
  block before = file_of(&good);

  dead_handles();
  read_only_filters();
  null_arguments_to_constructors();
  null_arguments();
  short_buffers();
  bad_options();
  every_status_has_its_own_text();

  CHECK(has_file(&good, before.data, before.len));
  free(before.data);
  bloomwire_free(&good);
  return 0;
}
