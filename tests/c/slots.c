/* Two slots through the header. The core's tests tear writes in every way; these cut the power
 * cleanly, and query from inside each operation as an interrupt handler would. */

#include "filters.h"

enum { SECTOR = 512, SLOT = 4 * SECTOR, UNIT = 8, NEVER = -1 };

static uint8_t chip[2 * SLOT], buffer[3 * UNIT + 1];
static bloomwire_slots slots;
static int operations_left = NEVER, is_mapped;
static uint64_t promised;

static const bloomwire_filter *list(void) { return bloomwire_slots_filter(&slots); }

static int32_t read_chip(void *context, uint64_t address, void *to, size_t len) {
  return read_block(&(block){context, sizeof chip}, address, to, len);
}

static int has_power(void) {
  CHECK(found_in_range(list(), 0, promised) == promised);
  if (operations_left == 0) return 0;
  operations_left -= operations_left != NEVER;
  return 1;
}

static int32_t program_chip(void *context, uint64_t address, const void *from, size_t len) {
  CHECK(address % UNIT == 0 && len % UNIT == 0 && all_bytes_are(0xff, chip + address, len));
  if (!has_power()) return 1;
  memcpy((uint8_t *)context + address, from, len);
  return 0;
}

static int32_t erase_chip(void *context, uint64_t address) {
  CHECK(address % SECTOR == 0);
  if (!has_power()) return 1;
  memset((uint8_t *)context + address, 0xff, SECTOR);
  return 0;
}

static bloomwire_flash flash(void) {
  return (bloomwire_flash){sizeof(bloomwire_flash), {0, SLOT}, SLOT, SECTOR, UNIT,
                           read_chip, program_chip, erase_chip, chip,
                           {is_mapped ? chip : NULL, is_mapped ? chip + SLOT : NULL},
                           NULL, NULL};
}

static bloomwire_status start_on(bloomwire_flash on, uint32_t kind, size_t len) {
  bloomwire_slots_free(&slots);
  operations_left = NEVER;
  return bloomwire_slots_open(&slots, &on, kind_part(kind), bloomwire_use_siphash13(), NULL, buffer,
                              len);
}

static void start(void) { OK(start_on(flash(), BLOOMWIRE_KIND_BLOCKED, sizeof buffer)); }

static void start_blank(void) {
  memset(chip, 0xff, sizeof chip);
  promised = 0;
  start();
}

static block version(uint32_t kind, uint64_t keys) {
  bloomwire_filter filter = filled(kind, NULL, keys);
  block file = file_of(&filter);
  bloomwire_free(&filter);
  return file;
}

static bloomwire_status send(block file) {
  OK(bloomwire_slots_begin(&slots));
  bloomwire_status status = BLOOMWIRE_OK;
  for (size_t at = 0; at < file.len && !status; at += 8)
    status = bloomwire_slots_write(&slots, file.data + at, 8);
  bloomwire_status committed = bloomwire_slots_commit(&slots);
  CHECK(!status || committed == status);
  return committed;
}

static bloomwire_status apply(block patch) {
  bloomwire_patcher patcher;
  bloomwire_status status = bloomwire_slots_begin_patch(&slots, &patcher);
  for (size_t at = 0; at < patch.len && !status; at++)
    status = bloomwire_patcher_feed(&patcher, patch.data + at, 1);
  if (!status) status = bloomwire_patcher_finish(&patcher);
  return status ? status : bloomwire_slots_commit(&slots);
}

/* Whether the newest list takes `len` bytes, and is the filter of `file`. */
static int holds_in(block file, size_t len) {
  block memory = dirty(len);
  bloomwire_filter copy;
  FAILS(BUFFER_TOO_SMALL, bloomwire_slots_resume(&copy, &slots, memory.data, memory.len - 1));
  CHECK(all_bytes_are(0, &copy, sizeof copy));
  OK(bloomwire_slots_resume(&copy, &slots, memory.data, memory.len));
  int same = has_file(&copy, file.data, file.len);
  free(memory.data);
  return same;
}

static int holds(block file) { return holds_in(file, file.len); }

static void power_cuts(block old, block new, block patch) {
  int cut = 0;
  for (bloomwire_status status = BLOOMWIRE_ERROR_IO; status; cut++) {
    start_blank();
    FAILS(WRONG_BASE, apply(patch));
    OK(send(old));
    promised = 5;
    operations_left = cut;
    status = apply(patch);
    CHECK(status == BLOOMWIRE_OK || status == BLOOMWIRE_ERROR_IO);
    CHECK(holds(status ? old : new));
    start();
    OK(bloomwire_slots_fell_back(&slots));
    CHECK(holds(status ? old : new));
  }
  CHECK(cut > 50);
  FAILS(ALREADY_APPLIED, apply(patch));
}

static void handles_never_read_the_spare_slot(block old, block new) {
  start_blank();
  FAILS(NOT_A_FILTER, bloomwire_slots_status(&slots));
  FAILS(INVALID_HANDLE, bloomwire_contains_u64(list(), 1));
  OK(send(old));
  OK(bloomwire_slots_status(&slots));
  const bloomwire_filter *kept = list();
  OK(send(new));
  FAILS(INVALID_HANDLE, bloomwire_contains_u64(kept, 1));
  CHECK(found_in_range(list(), 0, 10) == 10);

  chip[SLOT + 100] ^= 1;
  start();
  STATUS(1, bloomwire_slots_fell_back(&slots));
  CHECK(holds(old));
}

static void other_kinds(block old) {
  block classic = version(BLOOMWIRE_KIND_CLASSIC, 5), large = version(BLOOMWIRE_KIND_COUNTING, 5);
  start_blank();
  OK(send(old));
  FAILS(MISMATCH_KIND, send(classic));
  FAILS(BUFFER_TOO_SMALL, send(large));
  FAILS(BUFFER_TOO_SMALL, bloomwire_slots_commit(&slots)); /* an error stays until the next begin */
  start();
  CHECK(holds(old));

  /* Firmware that wants another kind has no list, but can be given one. */
  OK(start_on(flash(), BLOOMWIRE_KIND_CLASSIC, UNIT));
  FAILS(MISMATCH_KIND, bloomwire_slots_status(&slots));
  bloomwire_filter filter = filled(BLOOMWIRE_KIND_CLASSIC, NULL, 5);
  OK(bloomwire_slots_save(&slots, &filter));
  CHECK(holds(classic));
  bloomwire_free(&filter);
  FAILS(INVALID_HANDLE, bloomwire_slots_save(&slots, &filter));
  free(classic.data);
  free(large.data);
}

static bloomwire_status steps(void) {
  bloomwire_status status;
  do status = bloomwire_slots_step(&slots);
  while (status == BLOOMWIRE_WORKING);
  return status;
}

static size_t hashed;
static int32_t verdict;
static void start_hash(void *context) { *(size_t *)context = 0; }
static void hash(void *context, const void *bytes, size_t len) { (void)bytes, *(size_t *)context += len; }
static int32_t verify(void *context, const uint8_t *signature) {
  CHECK(context == &hashed && all_bytes_are(7, signature, 64));
  return verdict;
}

static uint32_t crc_calls;
static uint32_t own_crc(void *context, uint32_t crc, const void *bytes, size_t len) {
  (void)context, crc = ~crc, crc_calls++;
  for (size_t bit = 0; bit < 8 * len; bit++)
    crc = crc >> 1 ^ ((crc ^ (uint32_t)((const uint8_t *)bytes)[bit / 8] >> bit % 8) & 1 ? 0xedb88320 : 0);
  return ~crc;
}

/* A file with no metadata, stamped as docs/reference/format.md says, with a signature of sevens. */
static block stamped(block file, uint8_t serial) {
  block made = dirty(file.len + 128);
  memcpy(made.data, file.data, 64);
  memset(made.data + 64, 0, 64);
  memset(made.data + 128, 7, 64);
  memcpy(made.data + 192, file.data + 64, file.len - 64);
  made.data[7] |= 32, made.data[64] = serial;
  for (int at = 56; at < 64; at += 4) {
    uint32_t crc = at == 56 ? own_crc(NULL, 0, made.data + 64, made.len - 64) : own_crc(NULL, 0, made.data, 60);
    for (int i = 0; i < 4; i++) made.data[at + i] = (uint8_t)(crc >> 8 * i);
  }
  return made;
}

static void signed_and_in_steps(block old, block new) {
  const bloomwire_verifier verifier = {start_hash, hash, verify, &hashed};
  block first = stamped(old, 3), second = stamped(new, 4);
  bloomwire_flash on = flash();
  uint64_t answering, highest;
  on.verifier = &verifier, on.crc = own_crc;
  start_blank();
  OK(send(first));
  verdict = 1, crc_calls = 0;
  bloomwire_slots_free(&slots);
  OK(bloomwire_slots_start(&slots, &on, bloomwire_use_blocked(), bloomwire_use_siphash13(), NULL,
                           buffer, sizeof buffer));
  FAILS(INVALID_HANDLE, bloomwire_contains_u64(list(), 1));
  OK(steps());
  CHECK(hashed == first.len - 72 && crc_calls > 0);
  promised = 5;
  FAILS(UNSIGNED, send(new));
  FAILS(STALE_SERIAL, send(first));
  for (verdict = -1; verdict < 1; verdict++) FAILS(BAD_SIGNATURE, send(second));

  OK(bloomwire_slots_begin(&slots));
  OK(steps());
  OK(bloomwire_slots_write(&slots, second.data, second.len));
  OK(bloomwire_slots_finish(&slots));
  OK(steps());
  OK(bloomwire_slots_serials(&slots, &answering, &highest));
  CHECK(answering == 4 && highest == 4 && holds_in(new, second.len));
  OK(bloomwire_peek_serial(second.data, second.len, &highest));
  CHECK(highest == 4);
  free(first.data), free(second.data);
}

static void new_rules(block old) {
  bloomwire_options options = BLOOMWIRE_OPTIONS_INIT;
  options.key_length = 8;
  bloomwire_filter filter = filled(BLOOMWIRE_KIND_BLOCKED, &options, 5);
  start_blank();
  OK(send(old));
  FAILS(MISMATCH_KEY_RULES, bloomwire_slots_save(&slots, &filter));
  OK(bloomwire_slots_allow_new_rules(&slots));
  OK(bloomwire_slots_save(&slots, &filter));
  bloomwire_free(&filter);
}

/* The pieces come last to first, and the device restarts after each. */
static void in_pieces(block bytes, uint32_t is_patch) {
  enum { PIECE = 6 * UNIT };
  const uint32_t len = (uint32_t)bytes.len;
  bloomwire_transfer transfer;
  bloomwire_status status;
  uint32_t missing = 9;
  for (uint32_t left = (len + PIECE - 1) / PIECE;; left--, start()) {
    OK(bloomwire_transfer_begin(&transfer, &slots, 1, len, PIECE, is_patch));
    do status = bloomwire_transfer_step(&transfer, &missing);
    while (status == BLOOMWIRE_WORKING);
    if (left == 0) break;
    const uint32_t at = (left - 1) * PIECE;
    CHECK(status == BLOOMWIRE_MISSING && missing == 0);
    STATUS(0, bloomwire_transfer_has(&transfer, left - 1));
    OK(bloomwire_transfer_put(&transfer, left - 1, bytes.data + at, len - at < PIECE ? len - at : PIECE));
    STATUS(1, bloomwire_transfer_has(&transfer, left - 1));
  }
  OK(status);
  FAILS(INVALID_PIECE, bloomwire_transfer_begin(&transfer, &slots, 1, len, PIECE + 1, is_patch));
  FAILS(INVALID_HANDLE, bloomwire_transfer_step(&transfer, &missing));
}

static void misuse(void) {
  bloomwire_flash faulty[] = {flash(), flash(), flash(), flash(), flash(), flash()};
  faulty[0].erase = NULL;
  faulty[1].size = 4;
  faulty[2].write_bytes = 0;
  faulty[3].sector_bytes = 0;
  faulty[4].addresses[1] = SECTOR;
  faulty[5].addresses[0] = 2 * SLOT;
  faulty[5].addresses[1] = 3 * SLOT;
  FAILS(INVALID_ARGUMENT, start_on(faulty[0], BLOOMWIRE_KIND_BLOCKED, UNIT));
  FAILS(INVALID_ARGUMENT, start_on(faulty[1], BLOOMWIRE_KIND_BLOCKED, UNIT));
  for (int i = 2; i < 5; i++) FAILS(INVALID_FLASH, start_on(faulty[i], BLOOMWIRE_KIND_BLOCKED, UNIT));
  FAILS(IO, start_on(faulty[5], BLOOMWIRE_KIND_BLOCKED, UNIT));
  FAILS(BUFFER_TOO_SMALL, start_on(flash(), BLOOMWIRE_KIND_BLOCKED, UNIT - 1));
  CHECK(all_bytes_are(0, &slots, sizeof slots));
  FAILS(INVALID_HANDLE, bloomwire_contains_u64(list(), 1));
  FAILS(INVALID_HANDLE, bloomwire_slots_begin(&slots));
  FAILS(INVALID_HANDLE, bloomwire_slots_commit(NULL));
  bloomwire_slots_free(NULL);

  const bloomwire_flash sound = flash();
  FAILS(INVALID_ARGUMENT,
        bloomwire_slots_open(&slots, &sound, NULL, bloomwire_use_siphash13(), NULL, buffer, UNIT));
  FAILS(INVALID_ARGUMENT,
        bloomwire_slots_open(&slots, &sound, bloomwire_use_blocked(), NULL, NULL, buffer, UNIT));
  start();
  bloomwire_slots_free(&slots);
  CHECK(all_bytes_are(0, &slots, sizeof slots));
}

int main(void) {
  block old = version(BLOOMWIRE_KIND_BLOCKED, 5), new = version(BLOOMWIRE_KIND_BLOCKED, 10);
  block patch = dirty(new.len);
  OK(bloomwire_diff(old.data, old.len, new.data, new.len, patch.data, new.len, &patch.len));
  for (is_mapped = 0; is_mapped < 2; is_mapped++) {
    power_cuts(old, new, patch);
    handles_never_read_the_spare_slot(old, new);
    other_kinds(old);
    signed_and_in_steps(old, new);
    new_rules(old);
    start_blank();
    in_pieces(old, 0);
    promised = 5;
    in_pieces(patch, 1);
    CHECK(holds(new));
  }
  misuse();
  free(old.data);
  free(new.data);
  free(patch.data);
  return 0;
}
