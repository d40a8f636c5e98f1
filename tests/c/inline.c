/* A differential fuzzer of bloomwire_inline.h against the library. Each round makes a random
 * filter, damages its file in many ways, and wants the same answer from both at every step. */

#include "check.h"

#include "../inline/parameters.h"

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

/* Text that is a decimal, a UUID, an address or hex, or just misses being one. */
static exact random_spelling(void) {
  static const char *const models[] = {
      "0", "-7", "+042", "12345678", "4050765991979987505", "18446744073709551615",
      "-9223372036854775808", "340282366920938463463374607431768211455",
      "-170141183460469231731687303715884105728", "123e4567-E89B-12d3-a456-426614174000",
      "10.2.3.4", "192.0.20.255", "::", "1::f", "::ffff:49.50.51.52", "a:b:c:d:1:2:3:ffff",
      "1:2:3:4:5:6:7.8.9.0", "1:2:3::5:6:7:8", "0x3132", "\\xc0FF", "0X", "3a3a",
      "00000000000000000000ffff01020304"};
  static const char letters[] = "0012569afFgx::..-+ ";
  char text[64];
  size_t len = strlen(strcpy(text, models[below(COUNT(models))]));
  for (uint32_t changes = below(4); changes > 0 && len > 0; changes--) {
    const size_t at = below(len), grows = below(3);
    memmove(text + at + grows, text + at + 1, len - at);
    for (size_t i = 0; i < grows; i++) text[at + i] = letters[below(sizeof letters - 1)];
    len = len + grows - 1;
  }
  return exact_copy(text, len);
}

static exact random_key(const bloomwire_options *options) {
  /* The letters at both ends of the alphabet, their neighbours, and the same with a high bit. */
  static const uint8_t edges[] = "@AZ[`az{\x7f\xc1\xda\xe1";
  uint8_t bytes[KEY_BYTES];
  if (one_in(2)) return random_spelling();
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
  options.verbatim = (uint32_t)one_in(4);
  if (one_in(2)) {
    options.ignore_case = (uint32_t)one_in(2);
    options.unicode = one_in(3) ? 1 + below(2) : 0;
    options.prefix = one_in(2) ? below(20) : 0;
  }
  options.key_length = one_in(4) ? (one_in(2) ? 4u << below(3) : below(20)) : 0;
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
    if (one_in(2)) {
      geometry.kind = BLOOMWIRE_KIND_WINDOW;
      geometry.generations = 2 + below(one_in(8) ? 254 : 4);
      geometry.cells = 1 + below(600);
      geometry.capacity = 1 + below(KEYS);
    }
  }
  return geometry;
}

/* Whether the header has declined a key, for lack of Unicode's tables, of room or of a parser. */
static int declines(int answer, const bloomwire_inline *f, exact key, int as_number) {
  if (answer == BLOOMWIRE_ABSENT) return 0;
  if (answer == BLOOMWIRE_ERROR_NO_UNICODE) {
    while (key.len > 0 && key.bytes[key.len - 1] < 128) key.len--;
    CHECK(f->flags & (BWI_NFC | BWI_CASELESS) && key.len > 0);
    return 1;
  }
  if (as_number) {
    return !(BWI_FAST && BLOOMWIRE_INLINE_SPELLINGS) && answer == BLOOMWIRE_ERROR_NO_SPELLINGS &&
           bwi_may_be_spelling_u64(as_integer(key));
  }
  if (!BWI_FAST && answer == BLOOMWIRE_ERROR_KEY_LENGTH && bwi_takes_hex(f) && key.len > 32) return 1;
  return bwi_check_unparsed(f, key.bytes, key.len) != BLOOMWIRE_OK;
}

static void compare_queries(const bloomwire_inline *f, const bloomwire_filter *library) {
  for (const exact *key = keys; key < keys + KEYS; key++) {
    int answer = bloomwire_inline_contains(f, key->bytes, key->len);
    if (!declines(answer, f, *key, 0)) {
      STATUS(bloomwire_contains(library, key->bytes, key->len), answer);
    }
    answer = bloomwire_inline_contains_u64(f, as_integer(*key));
    if (!declines(answer, f, *key, 1)) {
      STATUS(bloomwire_contains_u64(library, as_integer(*key)), answer);
    }
  }
}

static exact file_of(const bloomwire_filter *filter) {
  static uint8_t bytes[1 << 16];
  OK(bloomwire_write(filter, bytes, sizeof bytes));
  return exact_copy(bytes, bloomwire_file_len(filter));
}

static void insert_into_both(bloomwire_inline *f, bloomwire_filter *library) {
  for (uint32_t left = below(KEYS); left > 0; left--) {
    const exact key = keys[below(KEYS)];
    const int as_number = one_in(3);
    const int answer = as_number ? bloomwire_inline_insert_u64(f, as_integer(key))
                                 : bloomwire_inline_insert(f, key.bytes, key.len);
    if (answer < 0 && declines(answer, f, key, as_number)) continue;
    const int wanted = as_number ? bloomwire_insert_u64(library, as_integer(key))
                                 : bloomwire_insert(library, key.bytes, key.len);
    /* The library may find another fault in such a key first. */
    if (answer != BLOOMWIRE_ERROR_INTEGER_AS_TEXT || wanted >= 0) STATUS(wanted, answer);
    if (one_in(30)) STATUS(bloomwire_turn(library), bloomwire_inline_turn(f));
    if (one_in(90)) STATUS(bloomwire_clear(library), bloomwire_inline_clear(f));
  }
  compare_queries(f, library);
}

static void check_same(exact file, exact other) {
  CHECK(file.len == other.len && memcmp(file.bytes, other.bytes, file.len) == 0);
  free(file.block);
  free(other.block);
}

/* Unites both with a filter that may differ in one thing, and with a bare payload. */
static void compare_unions(bloomwire_inline *f, bloomwire_filter *library,
                           bloomwire_geometry geometry, bloomwire_options options) {
  bloomwire_filter other;
  bloomwire_inline opened;
  const uint32_t difference = below(12);
  if (difference == 0) geometry.cells += 512;
  if (difference == 1) geometry.hashes = 4u << below(3);
  if (difference == 2) options.seed++;
  if (difference == 3) options.secret = NULL;
  if (difference == 4) options.key_type = below(3);
  if (difference == 5) options.key_length = 8;
  if (difference == 6) options.verbatim = 1;
  OK(bloomwire_create(&other, &geometry, &options));
  for (int i = 0; i < 5; i++) {
    const bloomwire_digest digest = {random64()};
    const bloomwire_status status = bloomwire_insert_digest(&other, digest);
    CHECK(status >= 0 || status == BLOOMWIRE_ERROR_INTEGER_AS_TEXT);
  }
  exact file = file_of(&other);
  OK(bloomwire_inline_external(&opened, read_exact, &file, options.secret));
  STATUS(bloomwire_union(library, &other), bloomwire_inline_union(f, &opened));

  CHECK(bloomwire_inline_bare_len(f) == bloomwire_bare_len(library));
  const size_t len = one_in(4) ? below(4) : bloomwire_bare_len(library);
  const exact bare = exact_copy(file.bytes + below(48), len), copy = exact_copy(file.bytes, len);
  if (one_in(3)) {
    STATUS(bloomwire_read_bare(library, bare.bytes, len),
           bloomwire_inline_read_bare(f, bare.bytes, len));
  } else if (one_in(2)) {
    STATUS(bloomwire_union_bare(library, bare.bytes, len),
           bloomwire_inline_union_bare(f, bare.bytes, len));
  }
  memcpy(copy.bytes, bare.bytes, len);
  STATUS(bloomwire_write_bare(library, bare.bytes, len),
         bloomwire_inline_write_bare(f, copy.bytes, len));
  check_same(bare, copy);
  free(file.block);
  bloomwire_free(&other);
}

/* Changes one filter through the library and its twin through the header, and gives their file. */
static exact compare_changes(const bloomwire_options *options) {
  const bloomwire_geometry geometry = random_geometry();
  const bloomwire_slice metadata = {keys[0].bytes, keys[0].len};
  const bloomwire_inline_plan plan = plan_of(&geometry);
  const bloomwire_inline_options chosen = options_of(options, metadata);
  bloomwire_filter library, twin;
  bloomwire_inline f;
  OK(bloomwire_create(&library, &geometry, options));
  OK(bloomwire_set_metadata(&library, metadata.data, metadata.len));

  const exact memory = file_of(&library);
  memset(memory.bytes, 0xa5, memory.len);
  FAILS(BUFFER_TOO_SMALL, bloomwire_inline_init(&f, &plan, &chosen, memory.bytes, below(memory.len)));
  OK(bloomwire_inline_init(&f, &plan, &chosen, memory.bytes, memory.len));
  insert_into_both(&f, &library);
  OK(bloomwire_inline_write(&f, memory.bytes, bloomwire_inline_file_len(&f)));
  OK(bloomwire_inline_resume(&f, memory.bytes, memory.len, options->secret));
  insert_into_both(&f, &library);
  compare_unions(&f, &library, geometry, *options);
  const exact written = exact_copy(memory.bytes, memory.len);
  FAILS(BUFFER_TOO_SMALL, bloomwire_inline_write(&f, written.bytes, written.len - 1));
  OK(bloomwire_inline_write(&f, written.bytes, written.len));
  check_same(written, file_of(&library));
  free(memory.block);

  if (geometry.kind != BLOOMWIRE_KIND_WINDOW) {
    OK(bloomwire_copy(&twin, &library));
    OK(bloomwire_inline_borrow(&f, &twin, options->secret));
    insert_into_both(&f, &library);
    check_same(file_of(&twin), file_of(&library));
    bloomwire_free(&twin);
  }
  const exact file = file_of(&library);
  bloomwire_free(&library);
  return file;
}

/* A static filter of some of the keys and many others, which may list further keys as absent,
 * and may be amended. */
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
  if (one_in(3)) {
    bloomwire_builder_free(&builder);
    OK(bloomwire_builder_create_amending(&builder, &library));
    bloomwire_free(&library);
    for (uint32_t i = below(KEYS); i < KEYS; i++) {
      CHECK((i < KEYS / 2 ? bloomwire_builder_insert : bloomwire_builder_exclude)(
                &builder, keys[KEYS - 1 - i].bytes, keys[KEYS - 1 - i].len) <= 0);
    }
    OK(bloomwire_builder_build(&builder, &library));
  }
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
    compare_queries(&view, &library);
    compare_queries(&external, &library);
    STATUS(view.kind == BLOOMWIRE_KIND_WINDOW ? BLOOMWIRE_ERROR_MISMATCH_KIND : BLOOMWIRE_OK,
           bloomwire_inline_borrow(&borrowed, &library, given));
    if (borrowed.is_open) compare_queries(&borrowed, &library);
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

/* The same file with a serial number and a signature, which neither reader checks. */
static exact stamped(exact plain) {
  static uint8_t bytes[1 << 17];
  const size_t start = BLOOMWIRE_FILE_BYTES(0, plain.bytes[22] + 256u * plain.bytes[23]);
  memcpy(bytes, plain.bytes, start);
  memset(bytes + start, 0x5a, 128);
  memcpy(bytes + start + 128, plain.bytes + start, plain.len - start);
  bytes[7] |= 32;
  put_crc(bytes + 56, bytes + 64, plain.len + 64);
  put_crc(bytes + 60, bytes, 60);
  free(plain.block);
  return exact_copy(bytes, plain.len + 128);
}

static void play_round(void) {
  static const uint8_t wrong[BLOOMWIRE_SECRET_BYTES] = {1};
  const bloomwire_options options = random_options();
  for (int i = 0; i < KEYS; i++) keys[i] = random_key(&options);
  exact file = one_in(3) ? built_static(&options) : compare_changes(&options);
  if (one_in(4)) {
    bloomwire_inline f;
    file = stamped(file);
    FAILS(READ_ONLY, bloomwire_inline_resume(&f, file.bytes, file.len, options.secret));
  }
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
  const bloomwire_geometry geometry = {BLOOMWIRE_KIND_CLASSIC, 3, 0, 0, 100, 10, 0.01};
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

static void a_wrong_plan_is_an_error(void) {
  static const bloomwire_inline_plan wrong[] = {
      {BLOOMWIRE_KIND_CLASSIC, 3, 0, 0, 0, 0},   {BLOOMWIRE_KIND_CLASSIC, 0, 0, 8, 0, 0},
      {BLOOMWIRE_KIND_CLASSIC, 65, 0, 8, 0, 0},  {BLOOMWIRE_KIND_CLASSIC, 3, 2, 8, 1, 0},
      {BLOOMWIRE_KIND_CLASSIC, 3, 0, 8, 0, ~0ULL},
      {BLOOMWIRE_KIND_CLASSIC, 3, 0, (1ULL << 48) + 8, 0, 0},
      {BLOOMWIRE_KIND_BLOCKED, 3, 0, 512, 0, 0}, {BLOOMWIRE_KIND_BLOCKED, 8, 0, 500, 0, 0},
      {BLOOMWIRE_KIND_WINDOW, 3, 1, 8, 1, 0},    {BLOOMWIRE_KIND_WINDOW, 3, 2, 8, 0, 0}};
  bloomwire_inline_plan plan = {BLOOMWIRE_KIND_CLASSIC, 3, 0, 8, 0, 0};
  bloomwire_inline_options options = {.hash = BLOOMWIRE_HASH_MIX64, .prefix = 3};
  uint8_t memory[256];
  bloomwire_inline f;
  for (size_t i = 0; i < COUNT(wrong); i++) {
    FAILS(INVALID_GEOMETRY, bloomwire_inline_init(&f, wrong + i, NULL, memory, sizeof memory));
  }
  FAILS(KEY_RULES_UNSUPPORTED, bloomwire_inline_init(&f, &plan, &options, memory, sizeof memory));
  options.secret = secret;
  FAILS(SECRET_UNSUPPORTED, bloomwire_inline_init(&f, &plan, &options, memory, sizeof memory));
  FAILS(INVALID_ARGUMENT, bloomwire_inline_init(&f, &plan, NULL, NULL, sizeof memory));
  plan.kind = BLOOMWIRE_KIND_CUCKOO;
  FAILS(MISMATCH_KIND, bloomwire_inline_init(&f, &plan, NULL, memory, sizeof memory));
  FAILS(INVALID_HANDLE, bloomwire_inline_clear(&f));
  FAILS(INVALID_HANDLE, bloomwire_inline_write(&f, memory, sizeof memory));
}

int main(void) {
  a_wrong_plan_is_an_error();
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
