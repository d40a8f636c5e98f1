/* A door controller whose list is renewed by radio, and whose power may fail at any moment. It
   leaves the factory with version 1 in its first slot, and is then sent a patch to version 2. */
#include "bloomwire.h"
#include "board.h"

static bloomwire_slots slots;

static bloomwire_status start(void) {
    static const bloomwire_flash flash = {
        .size = sizeof flash, .addresses = {0, 4096}, .slot_bytes = 4096,
        .sector_bytes = BOARD_SECTOR_BYTES, .write_bytes = 4,
        .read = board_nor_read, .program = board_nor_program, .erase = board_nor_erase};
    static uint8_t buffer[64];
    return bloomwire_slots_open(&slots, &flash, bloomwire_use_blocked(), bloomwire_use_siphash13(),
                                NULL, buffer, sizeof buffer);
}

static bool may_enter(uint64_t badge) {
    return bloomwire_contains_u64(bloomwire_slots_filter(&slots), badge) == BLOOMWIRE_ABSENT;
}

/* The patch waits further up the chip. On hardware it would come by radio. */
static size_t receive(uint8_t packet[20]) {
    static uint32_t at = 12288;
    size_t len = 0;
    while (len < 20 && board_flash_read(at, &packet[len], 1)) len++, at++;
    board_require(!may_enter(7), "answering during the update");
    return len;
}

static bloomwire_status renew(void) {
    bloomwire_patcher patcher;
    uint8_t packet[20];
    bloomwire_status status = bloomwire_slots_begin_patch(&slots, &patcher);
    for (size_t len; status == BLOOMWIRE_OK && (len = receive(packet)) > 0;)
        status = bloomwire_patcher_feed(&patcher, packet, len);
    if (status == BLOOMWIRE_OK) status = bloomwire_patcher_finish(&patcher);
    return status == BLOOMWIRE_OK ? bloomwire_slots_commit(&slots) : status;
}

/* Each list was built with `--metadata 1` or the like. */
static char version(void) {
    char digit = '?';
    size_t len;
    bloomwire_status status = bloomwire_read_metadata(bloomwire_slots_filter(&slots), &digit, 1, &len);
    return status == BLOOMWIRE_OK ? digit : '?';
}

/* Version 1 revokes the first 2,000 badges, and version 2 another 20. */
static void check_list(void) {
    board_require(version() == '1' || version() == '2', "having a whole list");
    for (uint32_t badge = 0; badge < (version() == '1' ? 2000 : 2020); badge += badge < 1980 ? 20 : 1)
        board_require(!may_enter(badge), "refusing the revoked badges");
}

int main(void) {
    /* The emulated power lasts one flash operation longer at each start. */
    uint8_t cuts;
    board_require(board_flash_read(8192, &cuts, 1), "counting the starts");
    board_require(board_flash_write(8192, &(uint8_t){cuts - 1}, 1), "counting the starts");
    cuts = (uint8_t)~cuts;
    board_cut_power_at(cuts + 1u);

    board_require(start() == BLOOMWIRE_OK && !bloomwire_slots_fell_back(&slots), "starting");
    check_list();
    if (version() == '1') {
        board_require(renew() == BLOOMWIRE_OK, "applying the patch");
        check_list();
        board_reboot();
    }
    board_require(cuts > 40, "losing power often");
    board_require(renew() == BLOOMWIRE_ERROR_ALREADY_APPLIED, "refusing the patch a second time");
    board_print_number(cuts - 1u);
    board_print(" power cuts, and then version 2\n");
    return 0;
}
