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
                           {is_mapped ? chip : NULL, is_mapped ? chip + SLOT : NULL}};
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

static int holds(block file) {
  block memory = dirty(file.len);
  bloomwire_filter copy;
  FAILS(BUFFER_TOO_SMALL, bloomwire_slots_resume(&copy, &slots, memory.data, memory.len - 1));
  CHECK(all_bytes_are(0, &copy, sizeof copy));
  OK(bloomwire_slots_resume(&copy, &slots, memory.data, memory.len));
  int same = has_file(&copy, file.data, file.len);
  free(memory.data);
  return same;
}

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

static void misuse(void) {
  bloomwire_flash faulty[] = {flash(), flash(), flash(), flash(), flash(), flash()};
  faulty[0].erase = NULL;
  faulty[1].size = 4;
  faulty[2].write_bytes = 0;
  faulty[3].sector_bytes = 0;
  faulty[4].addresses[1] = SECTOR;
  faulty[5].addresses[1] = 2 * SLOT;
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
  }
  misuse();
  free(old.data);
  free(new.data);
  free(patch.data);
  return 0;
}
