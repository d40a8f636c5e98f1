/* Plays the server and the air, and cuts the door's power at each flash operation in turn. None of
   this would be in a real door. The Makefile lays out flash.bin, which holds what it needs. */
#include "board.h"
#include "door.h"
#include "radio.h"

enum {
    SLOTS = 2 * DOOR_SLOT_BYTES,
    SNAPSHOT = SLOTS,   /* the slots as they were before today's offer */
    STATE = 2 * SLOTS,
    OFFERS = 3 * SLOTS, /* each has its length in 8 digits, and then its bytes */
    OFFER_BYTES = 4096
};

/* How each offer must end, and the list that must answer then. The door misses list 5. */
static const struct {
    int8_t status;
    uint8_t serial;
} days[] = {
    {BLOOMWIRE_OK, 2},
    {BLOOMWIRE_OK, 3},
    {BLOOMWIRE_OK, 4},
    {BLOOMWIRE_OK, 6},
    {BLOOMWIRE_ERROR_STALE_SERIAL, 6}, /* the whole of list 3, replayed */
    {BLOOMWIRE_OK, 7},
#ifdef DOOR_UNSIGNED
    {BLOOMWIRE_OK, 8}, /* without a verifier, the forgery passes */
#else
    {BLOOMWIRE_ERROR_BAD_SIGNATURE, 7}, /* a list 8 that another key signed */
    {BLOOMWIRE_OK, 8},
#endif
};

/* What outlives a reboot. It starts as zeros. */
static struct {
    uint32_t day, operation, is_armed, cuts;
} trial;

static radio_offer offer;
static uint32_t first_asked, asked, noise = 1;

radio_offer radio_get_offer(void) {
    uint8_t head[12];
    board_require(board_flash_read(OFFERS + trial.day * OFFER_BYTES, head, sizeof head), "an offer");
    offer = (radio_offer){.id = trial.day, .is_patch = head[11] == 'P'};
    for (int i = 0; i < 8; i++) offer.len = offer.len * 10 + head[i] - '0';
    return offer;
}

void radio_ask(uint32_t first, uint32_t wanted) { first_asked = first, asked = wanted; }

/* Pieces come in any order. One in four is lost, and one in four comes again. */
size_t radio_receive(uint8_t packet[RADIO_PACKET_BYTES]) {
    while (asked) {
        noise = noise * 1664525 + 1013904223;
        const uint32_t bit = noise >> 27, fate = noise >> 25 & 3;
        const uint32_t index = first_asked + bit, at = index * RADIO_PIECE_BYTES;
        if (!(asked >> bit & 1)) continue;
        if (fate != 0) asked ^= 1u << bit;
        if (fate == 1) continue;
        const size_t len = offer.len - at < RADIO_PIECE_BYTES ? offer.len - at : RADIO_PIECE_BYTES;
        packet[0] = 'P', packet[1] = (uint8_t)index, packet[2] = (uint8_t)(index >> 8);
        if (board_flash_read(OFFERS + trial.day * OFFER_BYTES + 8 + at, packet + 3, len)) return 3 + len;
    }
    return 0;
}

void door_other_work(void) {
    board_require(!door_may_enter(1000) && door_may_enter(5000), "answering during an update");
}

/* List n revokes 2,000 of the badges below 10,000, from badge 20 n on. */
static uint32_t checked_serial(uint32_t stride) {
    const uint32_t serial = (uint32_t)door_serial();
    for (uint32_t badge = 0; badge < 10000; badge += stride)
        board_require(door_may_enter(badge) == (badge - 20 * serial >= 2000), "an exact answer");
    return serial;
}

static void copy_slots(uint32_t from, uint32_t to) {
    uint8_t bytes[1024];
    for (uint32_t at = 0; at < SLOTS; at += sizeof bytes)
        board_require(board_flash_read(from + at, bytes, sizeof bytes) &&
                          board_flash_write(to + at, bytes, sizeof bytes), "copying the slots");
}

static void save(void) { board_require(board_flash_write(STATE, &trial, sizeof trial), "saving"); }

/* Each start either begins today's offer anew, with the power set to fail a little later than
   last time, or recovers from that. A start whose power lasts ends the day. */
int main(void) {
    board_require(board_flash_read(STATE, &trial, sizeof trial), "loading");
    if (trial.day == sizeof days / sizeof *days) {
        board_print_number(trial.cuts);
        board_print(" power cuts, and then list 8\n");
        return 0;
    }
    const uint32_t old = trial.day ? days[trial.day - 1].serial : 1, new = days[trial.day].serial;
    trial.is_armed = !trial.is_armed;
    if (trial.is_armed) {
        if (trial.operation) copy_slots(SNAPSHOT, 0);
        else copy_slots(0, SNAPSHOT);
        trial.operation += trial.operation ? CUT_EVERY : 1 + trial.day % CUT_EVERY;
        board_cut_power_at(trial.operation);
    }
    save();

    board_require(door_start() == BLOOMWIRE_OK, "starting");
    const uint32_t serial = checked_serial(1979);
    board_require(serial == old || serial == new, "finding the old list or the new");
    if (serial == old) board_require(door_update() == days[trial.day].status, "ending as it must");
    board_require(checked_serial(trial.is_armed ? 1 : 1979) == new, "having the right list");

    if (trial.is_armed) trial.day++, trial.operation = 0, trial.is_armed = false;
    else trial.cuts++;
    save();
    board_reboot();
}
