/* A differential fuzzer of bloomwire_inline.h against the library. Each round makes a random
 * filter, damages its file in many ways, and wants the same answer from both at every step. */

#include "check.h"

#include <bloomwire_inline.h>

#ifndef ROUNDS
#define ROUNDS 300
#endif

static uint64_t random_state;

static uint64_t random64(void) {
  uint64_t z = random_state += 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return z ^ z >> 31;
}

static uint32_t below(size_t limit) { return (uint32_t)(random64() % limit); }
static int one_in(size_t times) { return below(times) == 0; }

/* A copy that ends where its allocation does, so that a sanitizer sees any read past it. */
typedef struct {
  uint8_t *block, *bytes;
  size_t len;
} exact;

static exact exact_copy(const void *bytes, size_t len) {
  const size_t lead = 1 + below(8);
  exact copy = {(uint8_t *)malloc(lead + len), NULL, len};
  CHECK(copy.block != NULL);
  copy.bytes = (uint8_t *)memcpy(copy.block + lead, bytes, len);
  return copy;
}

static int32_t read_exact(void *context, uint64_t offset, void *buffer, size_t len) {
  const exact *file = (const exact *)context;
  CHECK(len <= 64);
  if (offset + len > file->len) return 1;
  memcpy(buffer, file->bytes + offset, len);
  return 0;
}

enum { KEYS = 48, KEY_BYTES = 300 };

static exact keys[KEYS];
static uint8_t secret[BLOOMWIRE_SECRET_BYTES];

static exact random_key(const bloomwire_options *options) {
  /* The letters at both ends of the alphabet, their neighbours, and the same with a high bit. */
  static const uint8_t edges[] = "@AZ[`az{\x7f\xc1\xda\xe1";
  uint8_t bytes[KEY_BYTES];
  size_t len = one_in(3) ? 8 : below(one_in(8) ? KEY_BYTES : 26);
  if (options->key_length && !one_in(8)) len = options->key_length;
  const uint32_t alphabet = below(3);
  for (size_t i = 0; i < len; i++) {
    bytes[i] = alphabet == 0 ? (uint8_t)random64() : edges[below(alphabet == 1 ? 9 : 12)];
  }
  return exact_copy(bytes, len);
}

static uint64_t as_integer(exact key) {
  uint64_t value = 0;
  for (size_t i = key.len; i > 0; i--) value = value << 8 | key.bytes[i - 1];
  return value;
}

static bloomwire_options random_options(void) {
  bloomwire_options options = BLOOMWIRE_OPTIONS_INIT;
  options.seed = one_in(2) ? 0 : random64();
  options.key_type = below(3);
  if (one_in(3)) {
    options.hash = BLOOMWIRE_HASH_MIX64;
    options.key_length = 8;
    return options;
  }
  options.ignore_case = (uint32_t)one_in(3);
  options.unicode = one_in(4) ? 1 + below(2) : 0;
  options.prefix = one_in(3) ? below(20) : 0;
  options.key_length = one_in(4) ? below(20) : 0;
  for (size_t i = 0; i < sizeof secret; i++) secret[i] = (uint8_t)random64();
  options.secret = one_in(3) ? secret : NULL;
  return options;
}

static bloomwire_geometry random_geometry(void) {
  bloomwire_geometry geometry = {BLOOMWIRE_KIND_BLOCKED, 4u << below(3), 0, 0, 0, KEYS, 0.01};
  /* Mostly crowded, so that keys that were never inserted get both answers. */
  geometry.cells = 512 * (1 + (uint64_t)below(one_in(8) ? 200 : 2));
  if (one_in(2)) {
    geometry.kind = BLOOMWIRE_KIND_CLASSIC;
    geometry.hashes = 1 + below(one_in(4) ? 64 : 4);
    geometry.cells = 1 + below(geometry.cells);
  }
  return geometry;
}

/* Whether the header has declined a key that needs Unicode's tables. */
static int declines(int answer, const bloomwire_filter *library, const uint8_t *key, size_t len) {
  bloomwire_info info = BLOOMWIRE_INFO_INIT;
  if (answer != BLOOMWIRE_ERROR_NO_UNICODE) return 0;
  OK(bloomwire_get_info(library, &info));
  while (len > 0 && key[len - 1] < 128) len--;
  CHECK(info.unicode && len > 0);
  return 1;
}

static void compare_queries(const bloomwire_inline *f, const bloomwire_filter *library) {
  for (const exact *key = keys; key < keys + KEYS; key++) {
    int answer = bloomwire_inline_contains(f, key->bytes, key->len);
    if (declines(answer, library, key->bytes, key->len)) continue;
    STATUS(bloomwire_contains(library, key->bytes, key->len), answer);
    answer = bloomwire_inline_contains_u64(f, as_integer(*key));
    if (declines(answer, library, key->bytes, key->len)) continue;
    STATUS(bloomwire_contains_u64(library, as_integer(*key)), answer);
  }
}

static exact file_of(const bloomwire_filter *filter) {
  static uint8_t bytes[1 << 15];
  OK(bloomwire_write(filter, bytes, sizeof bytes));
  return exact_copy(bytes, bloomwire_file_len(filter));
}

/* Fills one filter through the library and its twin through the header, and gives their file. */
static exact compare_inserts(const bloomwire_options *options) {
  const bloomwire_geometry geometry = random_geometry();
  bloomwire_filter library, twin;
  bloomwire_inline f;
  OK(bloomwire_create(&library, &geometry, options));
  OK(bloomwire_set_metadata(&library, keys[0].bytes, keys[0].len));
  OK(bloomwire_copy(&twin, &library));
  OK(bloomwire_inline_borrow(&f, &twin, options->secret));
  for (int turn = 0; turn < KEYS; turn++) {
    const exact key = keys[below(KEYS)];
    const int as_number = one_in(3), answer = as_number ? bloomwire_inline_insert_u64(&f, as_integer(key))
                                                : bloomwire_inline_insert(&f, key.bytes, key.len);
    if (declines(answer, &library, key.bytes, key.len)) continue;
    const int wanted = as_number ? bloomwire_insert_u64(&library, as_integer(key))
                                 : bloomwire_insert(&library, key.bytes, key.len);
    /* The library may find another fault in such a key first. */
    if (answer != BLOOMWIRE_ERROR_INTEGER_AS_TEXT || wanted >= 0) STATUS(wanted, answer);
  }
  compare_queries(&f, &library);
  const exact file = file_of(&library), other = file_of(&twin);
  CHECK(file.len == other.len && memcmp(file.bytes, other.bytes, file.len) == 0);
  free(other.block);
  bloomwire_free(&library);
  bloomwire_free(&twin);
  return file;
}

/* A static filter of some of the keys and many others, which may list further keys as absent. */
static exact built_static(const bloomwire_options *options) {
  static const double rates[] = {0.9, 0.5, 0.3, 0.05, 0.01, 1e-12};
  const int is_exact = one_in(2);
  bloomwire_builder builder;
  bloomwire_filter library;
  OK(bloomwire_builder_create(&builder, rates[below(COUNT(rates))], options));
  OK(bloomwire_builder_set_threads(&builder, 1));
  for (uint32_t left = below(one_in(4) ? 2500 : 3); left > 0; left--) {
    const bloomwire_digest digest = {random64()};
    const bloomwire_keys one = bloomwire_keys_digests(&digest, 1);
    const bloomwire_status status = bloomwire_builder_insert_batch(&builder, &one);
    CHECK(status == BLOOMWIRE_OK || status == BLOOMWIRE_ERROR_INTEGER_AS_TEXT);
  }
  /* The key rules refuse some keys, and make others equal to members. */
  for (uint32_t i = below(KEYS / 2); i < (is_exact ? KEYS : KEYS / 2); i++) {
    CHECK((i < KEYS / 2 ? bloomwire_builder_insert : bloomwire_builder_exclude)(
              &builder, keys[i].bytes, keys[i].len) <= 0);
  }
  OK(bloomwire_builder_build(&builder, &library));
  const exact file = file_of(&library);
  bloomwire_free(&library);
  bloomwire_builder_free(&builder);
  return file;
}

static void put_crc(uint8_t *to, const uint8_t *bytes, size_t len) {
  uint32_t crc = 0xffffffff;
  for (size_t bit = 0; bit < 8 * len; bit++) {
    crc = crc >> 1 ^ ((crc ^ (uint32_t)bytes[bit / 8] >> bit % 8) & 1 ? 0xedb88320 : 0);
  }
  for (int i = 0; i < 4; i++) to[i] = (uint8_t)(~crc >> 8 * i);
}

/* Opens a file in every way, and gives the header's status. Where a file has several faults, the
 * two may name different ones. */
static int compare_opening(exact file, const uint8_t *given, int one_fault) {
  bloomwire_filter library;
  bloomwire_inline view, external, borrowed;
  const int wanted = bloomwire_view(&library, file.bytes, file.len, given);
  const int status = bloomwire_inline_open(&view, file.bytes, file.len, given);
  CHECK((bloomwire_inline_external(&external, read_exact, &file, given) == 0) == (status == 0));
  if (status == BLOOMWIRE_OK) {
    OK(wanted);
    OK(bloomwire_inline_borrow(&borrowed, &library, given));
    compare_queries(&view, &library);
    compare_queries(&external, &library);
    compare_queries(&borrowed, &library);
    CHECK(bloomwire_inline_insert_u64(&view, 1) < 0);
    CHECK(bloomwire_inline_insert_u64(&borrowed, 1) < 0);
  } else {
    FAILS(INVALID_HANDLE, bloomwire_inline_contains(&view, "12345678", 8));
    FAILS(INVALID_HANDLE, bloomwire_inline_contains_u64(&external, 1));
    if (one_fault) STATUS(wanted, status);
    /* A file that only the library opens is of another kind or hash. */
    if (wanted == BLOOMWIRE_OK) {
      CHECK(status == BLOOMWIRE_ERROR_MISMATCH_KIND || status == BLOOMWIRE_ERROR_MISMATCH_HASH);
      STATUS(status, bloomwire_inline_borrow(&borrowed, &library, given));
    }
  }
  return status;
}

static void compare_damage(exact whole, const uint8_t *given) {
  exact file = exact_copy(whole.bytes, below(one_in(2) ? 66 : whole.len));
  CHECK(compare_opening(file, given, 1) < 0);
  free(file.block);

  file = exact_copy(whole.bytes, whole.len);
  file.bytes[below(one_in(2) ? 64 : file.len)] ^= (uint8_t)(1 << below(8));
  CHECK(compare_opening(file, given, 1) < 0);

  /* Behind repaired checksums. The first bytes of the header and payload say most. */
  memcpy(file.bytes, whole.bytes, whole.len);
  for (uint32_t changes = 1 + below(2); changes > 0; changes--) {
    const size_t places[] = {24, 56, 160, file.len};
    uint8_t *byte = file.bytes + below(places[below(COUNT(places))]) % file.len;
    *byte = (uint8_t)(one_in(2) ? *byte ^ 1u << below(8) : below(one_in(2) ? 17 : 256));
  }
  put_crc(file.bytes + 56, file.bytes + 64, file.len - 64);
  put_crc(file.bytes + 60, file.bytes, 60);
  compare_opening(file, given, 0);
  free(file.block);
}

static void play_round(void) {
  static const uint8_t wrong[BLOOMWIRE_SECRET_BYTES] = {1};
  const bloomwire_options options = random_options();
  for (int i = 0; i < KEYS; i++) keys[i] = random_key(&options);
  const exact file = one_in(3) ? built_static(&options) : compare_inserts(&options);
  OK(compare_opening(file, options.secret, 1));
  FAILS(WRONG_SECRET, compare_opening(file, wrong, 1));
  if (options.secret) FAILS(SECRET_REQUIRED, compare_opening(file, NULL, 1));
  for (int turn = 0; turn < 20; turn++) compare_damage(file, options.secret);
  free(file.block);
  for (int i = 0; i < KEYS; i++) free(keys[i].block);
}

static void misuse_is_an_error(void) {
  static bloomwire_inline f;
  static bloomwire_filter closed;
  FAILS(INVALID_HANDLE, bloomwire_inline_contains_u64(&f, 1));
  FAILS(INVALID_HANDLE, bloomwire_inline_contains_u64(NULL, 1));
  FAILS(INVALID_HANDLE, bloomwire_inline_contains(NULL, "", 0));
  FAILS(INVALID_HANDLE, bloomwire_inline_insert_u64(NULL, 1));
  FAILS(INVALID_HANDLE, bloomwire_inline_open(NULL, "", 0, NULL));
  FAILS(INVALID_HANDLE, bloomwire_inline_borrow(&f, &closed, NULL));
  FAILS(INVALID_ARGUMENT, bloomwire_inline_open(&f, NULL, 64, NULL));
  FAILS(TRUNCATED, bloomwire_inline_open(&f, NULL, 0, NULL));
  FAILS(INVALID_ARGUMENT, bloomwire_inline_external(&f, NULL, NULL, NULL));

  static const uint8_t wrong[BLOOMWIRE_SECRET_BYTES] = {1};
  const bloomwire_geometry geometry = random_geometry();
  bloomwire_options options = BLOOMWIRE_OPTIONS_INIT;
  bloomwire_filter library, external;
  options.secret = secret;
  OK(bloomwire_create(&library, &geometry, &options));
  FAILS(SECRET_REQUIRED, bloomwire_inline_borrow(&f, &library, NULL));
  FAILS(WRONG_SECRET, bloomwire_inline_borrow(&f, &library, wrong));
  OK(bloomwire_inline_borrow(&f, &library, secret));
  FAILS(INVALID_ARGUMENT, bloomwire_inline_contains(&f, NULL, 1));
  ABSENT(bloomwire_inline_insert(&f, NULL, 0));
  MAYBE(bloomwire_contains(&library, "", 0));

  exact file = file_of(&library);
  OK(bloomwire_external(&external, read_exact, &file, secret));
  FAILS(UNSUPPORTED, bloomwire_inline_borrow(&f, &external, secret));
  OK(bloomwire_inline_external(&f, read_exact, &file, secret));
  FAILS(READ_ONLY, bloomwire_inline_insert(&f, "", 0));
  file.len = 0;
  FAILS(IO, bloomwire_inline_contains(&f, "", 0));
  free(file.block);
  bloomwire_free(&library);
}

int main(void) {
  misuse_is_an_error();
  for (unsigned round = 0; round < ROUNDS; round++) {
    static char name[32];
    snprintf(name, sizeof name, "in round %u", round);
    check_case = name;
    random_state = (uint64_t)round << 32;
    play_round();
  }
  return 0;
}
