/* A mesh node that forwards each packet once. It remembers the last 1,000 that it heard, even
   across a reboot. The secret stops a sender from crafting packets that shadow other people's.

   Interrupts: the library has no state or lock of its own, so a handler may call `is_repeat`. Then
   nothing else may use the filter while that handler can run: mask it during `restore` and `save`. */
#include "bloomwire.h"
#include "board.h"
#include "recent.h" /* from `bloomwire plan` */

/* On hardware, take this from the random number generator once, and keep it with the device's keys. */
static const uint8_t secret[BLOOMWIRE_SECRET_BYTES] = {0x5c, 0x1e, 0x90, 0x27, 0xd3, 0x48, 0xab, 0x6f,
                                                       0x02, 0xe5, 0x71, 0xbc, 0x39, 0x8a, 0xf4, 0x16};

static bloomwire_filter recent;
static uint8_t memory[BLOOMWIRE_FILE_BYTES(RECENT_BYTES, 0)];

static bloomwire_status start_empty(void) {
    static const bloomwire_geometry geometry = {
        .kind = RECENT_KIND, .hashes = RECENT_HASHES, .generations = RECENT_GENERATIONS,
        .cells = RECENT_CELLS, .capacity = RECENT_CAPACITY, .rate = RECENT_RATE};
    bloomwire_options options = BLOOMWIRE_OPTIONS_INIT;
    options.secret = secret;
    return bloomwire_init_with(&recent, bloomwire_use_window(), bloomwire_use_siphash13(),
                               &geometry, &options, memory, sizeof memory);
}

static bloomwire_slots saved;

static bloomwire_status restore(void) {
    static const bloomwire_flash flash = {
        .size = sizeof flash, .addresses = {0, 4096}, .slot_bytes = 4096,
        .sector_bytes = BOARD_SECTOR_BYTES, .write_bytes = 1,
        .read = board_nor_read, .program = board_nor_program, .erase = board_nor_erase};
    static uint8_t page[256];
    bloomwire_status status = bloomwire_slots_open(
        &saved, &flash, bloomwire_use_window(), bloomwire_use_siphash13(), secret, page, sizeof page);
    if (status != BLOOMWIRE_OK) return status;
    return bloomwire_slots_resume(&recent, &saved, memory, sizeof memory);
}

static bool save(void) { return bloomwire_slots_save(&saved, &recent) == BLOOMWIRE_OK; }

/* A packet is known by its sender and sequence number. After an error it is forwarded, since a
   second copy does less harm than none. */
static bool is_repeat(uint32_t sender, uint32_t sequence) {
    return bloomwire_insert_u64(&recent, (uint64_t)sender << 32 | sequence) == BLOOMWIRE_MAYBE;
}

/* Hears packets from seven senders, and counts those that it forwards. */
static uint32_t hear(uint32_t first, uint32_t count) {
    uint32_t forwarded = 0;
    for (uint32_t i = first; i < first + count; i++) forwarded += !is_repeat(i % 7, i / 7);
    return forwarded;
}

int main(void) {
    bloomwire_status status = restore();
    if (status == BLOOMWIRE_ERROR_NOT_A_FILTER) { /* the flash is still erased */
        board_require(start_empty() == BLOOMWIRE_OK, "making the filter");
        board_require(hear(0, 5000) > 4925, "forwarding about 99% of new packets");
        board_require(hear(4900, 100) == 0, "dropping repeats");
        board_require(save(), "saving");
        board_print("saved; rebooting\n");
        board_reboot();
    }
    board_require(status == BLOOMWIRE_OK, bloomwire_strerror(status));
    board_require(hear(4600, 400) == 0, "dropping repeats from before the reboot");
    board_require(hear(0, 1000) > 980, "forgetting old packets");
    board_print("resumed; dropped 400 repeats from before the reboot\n");
    return 0;
}
