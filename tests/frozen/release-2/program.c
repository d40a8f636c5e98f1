/* Every function, struct and macro that the second release adds to bloomwire.h. */
#define BLOOMWIRE_STRICT
#include <assert.h>
#include <bloomwire.h>
#include <stdio.h>
#include <string.h>

#define SHOW(value) printf("%s = %lld\n", #value, (long long)(value))
#define OK(call) assert((call) >= 0)

typedef struct {
  size_t len;
  uint8_t bytes[4096];
} file;

static file monday, tuesday, patch, chip, made;

/* One of the files beside this source. */
static void fetch(file *to, const char *name) {
  char path[4096];
  snprintf(path, sizeof path, "%.*s/files/%s", (int)(strrchr(__FILE__, '/') - __FILE__), __FILE__, name);
  FILE *from = fopen(path, "rb");
  assert(from);
  to->len = fread(to->bytes, 1, sizeof to->bytes, from);
  fclose(from);
}

static int same(const file *a, const file *b) { return a->len == b->len && !memcmp(a->bytes, b->bytes, a->len); }

static void write_out(file *to, bloomwire_filter *filter) {
  to->len = bloomwire_file_len(filter);
  OK(bloomwire_write(filter, to->bytes, sizeof to->bytes));
  bloomwire_free(filter);
}

static int32_t read_at(void *from, uint64_t offset, void *buffer, size_t len) {
  memcpy(buffer, ((file *)from)->bytes + offset, len);
  return 0;
}

static int32_t write_made(void *context, uint64_t offset, const void *bytes, size_t len) {
  (void)context;
  memcpy(made.bytes + offset, bytes, len);
  return 0;
}

static int32_t erase_made(void *context, uint64_t address) {
  (void)context;
  memset(made.bytes + address, 0xff, 256);
  return 0;
}

static void names(void) {
  const uint32_t abilities[] = {BLOOMWIRE_ABILITY_INSERT, BLOOMWIRE_ABILITY_REMOVE, BLOOMWIRE_ABILITY_MERGE,
                                BLOOMWIRE_ABILITY_FOLD,   BLOOMWIRE_ABILITY_TURN,   BLOOMWIRE_ABILITY_SHARE,
                                BLOOMWIRE_ABILITY_EXPIRE};
  for (uint32_t kind = BLOOMWIRE_KIND_STATIC; kind <= BLOOMWIRE_KIND_TIMED; kind++) {
    for (int i = 0; i < 7; i++) printf("%d", bloomwire_kind_supports(kind, abilities[i]));
    printf(" %s\n", bloomwire_kind_name(kind));
  }
  printf("%s %s\n", bloomwire_hash_name(BLOOMWIRE_HASH_MIX64), bloomwire_key_type_name(BLOOMWIRE_KEY_TYPE_HEX));
  for (int status = BLOOMWIRE_ERROR_KEY_RULES_UNSUPPORTED; status >= BLOOMWIRE_ERROR_INVALID_FLASH; status--) {
    printf("%d %s\n", status, bloomwire_status_name(status));
  }
}

static void kinds_and_rules(void) {
  static uint64_t memory[128];
  bloomwire_options options = BLOOMWIRE_OPTIONS_INIT;
  bloomwire_info info = BLOOMWIRE_INFO_INIT;
  bloomwire_geometry shape;
  bloomwire_filter filter;
  bloomwire_clock clock;
  OK(bloomwire_plan(BLOOMWIRE_KIND_TIMED, 100, 0.01, &shape));
  assert(BLOOMWIRE_TIMED_BYTES(shape.cells, shape.generations) == bloomwire_geometry_bytes(&shape));
  options.unicode = BLOOMWIRE_UNICODE_CASELESS;
  OK(bloomwire_init_with(&filter, bloomwire_use_timed(), bloomwire_use_siphash13(), &shape, &options, memory, sizeof memory));
  SHOW(bloomwire_advance(&filter, 1));
  OK(bloomwire_start_clock(&filter, 600, 1000));
  OK(bloomwire_insert(&filter, "Ada", 3));
  SHOW(bloomwire_insert_u64(&filter, 7));
  SHOW(bloomwire_advance(&filter, 1600));
  SHOW(bloomwire_contains_at(&filter, "ADA", 3, 1700));
  SHOW(bloomwire_contains_at(&filter, "ADA", 3, 2400));
  OK(bloomwire_get_clock(&filter, &clock));
  OK(bloomwire_get_info(&filter, &info));
  SHOW(clock.duration + clock.now + info.unicode);

  bloomwire_hasher hasher;
  bloomwire_digest seven;
  uint32_t copies;
  OK(bloomwire_plan(BLOOMWIRE_KIND_CUCKOO, 100, 0.01, &shape));
  assert(BLOOMWIRE_CUCKOO_BYTES(shape.cells, shape.hashes) == bloomwire_geometry_bytes(&shape));
  OK(bloomwire_init_with(&filter, bloomwire_use_cuckoo(), bloomwire_use_mix64(), &shape, NULL, memory, sizeof memory));
  OK(bloomwire_hasher_of(&hasher, &filter));
  OK(bloomwire_hasher_digest_u64(&hasher, 7, &seven));
  while (bloomwire_insert_u64(&filter, 7) != BLOOMWIRE_ERROR_TOO_MANY_COPIES) continue;
  SHOW(bloomwire_remove_digest(&filter, seven));
  OK(bloomwire_count_digest(&filter, seven, &copies));
  SHOW(copies);

  bloomwire_concurrent shared;
  options.hash = BLOOMWIRE_HASH_MIX64;
  options.unicode = BLOOMWIRE_UNICODE_NFC;
  OK(bloomwire_plan(BLOOMWIRE_KIND_BLOCKED, 100, 0.01, &shape));
  SHOW(bloomwire_concurrent_create(&shared, &shape, &options));
  options.unicode = BLOOMWIRE_UNICODE_NONE;
  OK(bloomwire_concurrent_create(&shared, &shape, &options));
  SHOW(bloomwire_concurrent_insert_digest(&shared, seven));
  SHOW(bloomwire_concurrent_contains_digest(&shared, seven));
  bloomwire_concurrent_free(&shared);
}

/* An exact list of 0 to 99 without 100 to 999, from a builder and then by rounds. */
static void building(void) {
  static uint64_t numbers[1000];
  static bloomwire_digest digests[1000], passed[900], conflict;
  static file built, piece;
  for (uint64_t i = 0; i < 1000; i++) numbers[i] = i;
  const bloomwire_keys members = bloomwire_keys_u64(numbers, 100), others = bloomwire_keys_u64(numbers + 100, 900);
  bloomwire_builder builder;
  bloomwire_filter filter, first, plain;
  OK(bloomwire_builder_create(&builder, 0.01, NULL));
  OK(bloomwire_builder_set_threads(&builder, 1));
  OK(bloomwire_builder_spill_to(&builder, ".", 1 << 20));
  OK(bloomwire_builder_insert(&builder, "\0\0\0\0\0\0\0", 8));
  OK(bloomwire_builder_insert_batch(&builder, &members));
  OK(bloomwire_builder_exclude_batch(&builder, &others));
  SHOW(bloomwire_builder_exclude(&builder, "\0\0\0\0\0\0\0", 8));
  SHOW(bloomwire_builder_conflict(&builder, &conflict));
  OK(bloomwire_builder_build(&builder, &filter));
  bloomwire_builder_free(&builder);
  SHOW(bloomwire_insert_u64(&filter, 7));
  write_out(&built, &filter);
  OK(bloomwire_view_with(&filter, bloomwire_use_static(), bloomwire_use_siphash13(), built.bytes, built.len, NULL));
  SHOW(bloomwire_is_exact(&filter));

  const bloomwire_keys all = bloomwire_keys_u64(numbers, 1000);
  bloomwire_round round = {.size = sizeof round, .number = 0, .rate = 0.01, .keys = 100, .excluded = 900, .passed = 0};
  bloomwire_hasher hasher;
  uint32_t count, index;
  OK(bloomwire_new(&plain, 1, 0.5));
  OK(bloomwire_hasher_of(&hasher, &plain));
  OK(bloomwire_hasher_digest_batch(&hasher, &all, digests));
  OK(bloomwire_round_pieces(&round, &count));
  OK(bloomwire_round_assign(&round, digests, 1, &index));
  assert(count == 1 && conflict.opaque == digests[0].opaque);
  OK(bloomwire_round_solve(&round, index, digests, 100, NULL, 0, piece.bytes, sizeof piece.bytes, &piece.len));
  OK(bloomwire_round_join(&first, &round, &plain, &(bloomwire_slice){piece.bytes, piece.len}, 1));
  for (int i = 100; i < 1000; i++) {
    if (bloomwire_contains_digest(&first, digests[i]) == BLOOMWIRE_MAYBE) passed[round.passed++] = digests[i];
  }
  round.number = 1;
  OK(bloomwire_round_solve(&round, 0, digests, 100, passed, (size_t)round.passed, piece.bytes, sizeof piece.bytes, &piece.len));
  OK(bloomwire_round_join(&filter, &round, &first, &(bloomwire_slice){piece.bytes, piece.len}, 1));
  write_out(&made, &filter);
  SHOW(same(&made, &built));
  bloomwire_free(&first);
  bloomwire_free(&plain);
}

static void in_place(void) {
  const uint64_t seven = 7;
  const bloomwire_keys keys = bloomwire_keys_u64(&seven, 1);
  bloomwire_mapped_mut mapped;
  bloomwire_filter filter;
  OK(bloomwire_view(&filter, monday.bytes, monday.len, NULL));
  OK(bloomwire_save(&filter, "huge.bloom"));
  OK(bloomwire_mapped_mut_open(&mapped, "huge.bloom", NULL));
  SHOW(bloomwire_mapped_mut_insert(&mapped, "ada", 3));
  OK(bloomwire_mapped_mut_insert_batch(&mapped, &keys));
  OK(bloomwire_mapped_mut_commit(&mapped));
  SHOW(bloomwire_mapped_mut_contains(&mapped, "ada", 3));
  bloomwire_mapped_mut_free(&mapped);
  SHOW(bloomwire_mend("huge.bloom"));
}

static void patches(void) {
  static file own;
  const bloomwire_write_fn write_new = write_made;
  bloomwire_patcher patcher;
  uint64_t len;
  OK(bloomwire_patcher_init(&patcher, read_at, write_new, &monday));
  OK(bloomwire_patcher_feed(&patcher, patch.bytes, patch.len));
  OK(bloomwire_patcher_new_len(&patcher, &len));
  OK(bloomwire_patcher_finish(&patcher));
  made.len = (size_t)len;
  SHOW(same(&made, &tuesday));
  const size_t room = monday.len + BLOOMWIRE_PATCH_OVERHEAD_BYTES;
  OK(bloomwire_diff(tuesday.bytes, tuesday.len, monday.bytes, monday.len, own.bytes, room, &own.len));
  OK(bloomwire_patch(tuesday.bytes, tuesday.len, own.bytes, own.len, made.bytes, sizeof made.bytes, &made.len));
  SHOW(same(&made, &monday));
}

/* Makes the stored image on a blank chip, and goes on with it after a restart. */
static void two_slots(void) {
  static bloomwire_slots slots;
  static uint8_t buffer[64], memory[1024];
  const bloomwire_program_fn program = write_made;
  const bloomwire_erase_fn erase = erase_made;
  const bloomwire_flash flash = {.size = sizeof flash, .addresses = {0, 1024}, .slot_bytes = 1024, .sector_bytes = 256,
                                 .write_bytes = 4, .read = read_at, .program = program, .erase = erase,
                                 .context = &made, .mapped = {NULL, NULL}};
  bloomwire_patcher patcher;
  bloomwire_filter filter;
  char note[16];
  size_t len;
  memset(made.bytes, 0xff, made.len = 2048);
  OK(bloomwire_slots_open(&slots, &flash, bloomwire_use_blocked(), bloomwire_use_siphash13(), NULL, buffer, sizeof buffer));
  SHOW(bloomwire_slots_status(&slots));
  OK(bloomwire_slots_begin(&slots));
  OK(bloomwire_slots_write(&slots, monday.bytes, monday.len));
  OK(bloomwire_slots_commit(&slots));
  OK(bloomwire_slots_begin_patch(&slots, &patcher));
  OK(bloomwire_patcher_feed(&patcher, patch.bytes, patch.len));
  OK(bloomwire_patcher_finish(&patcher));
  OK(bloomwire_slots_commit(&slots));
  bloomwire_slots_free(&slots);
  SHOW(same(&made, &chip));

  OK(bloomwire_slots_open(&slots, &flash, bloomwire_use_blocked(), bloomwire_use_siphash13(), NULL, buffer, sizeof buffer));
  OK(bloomwire_read_metadata(bloomwire_slots_filter(&slots), note, sizeof note, &len));
  printf("%s %zu %d\n", note, len, bloomwire_slots_fell_back(&slots));
  OK(bloomwire_slots_resume(&filter, &slots, memory, sizeof memory));
  SHOW(bloomwire_insert(&filter, "ada", 3));
  OK(bloomwire_slots_save(&slots, &filter));
  SHOW(bloomwire_contains(bloomwire_slots_filter(&slots), "ada", 3));
  bloomwire_slots_free(&slots);
}

int main(void) {
  fetch(&monday, "monday.bloom");
  fetch(&tuesday, "tuesday.bloom");
  fetch(&patch, "tuesday.patch");
  fetch(&chip, "slots.bin");
  names();
  kinds_and_rules();
  building();
  in_place();
  patches();
  two_slots();
  return 0;
}
