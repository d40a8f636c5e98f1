#include "door.h"

#include "board.h"
#include "radio.h"

static bloomwire_slots slots;

bloomwire_status door_start(void) {
    static const bloomwire_flash flash = {
        .size = sizeof flash, .addresses = {0, DOOR_SLOT_BYTES}, .slot_bytes = DOOR_SLOT_BYTES,
        .sector_bytes = BOARD_SECTOR_BYTES, .write_bytes = 4,
        .read = board_nor_read, .program = board_nor_program, .erase = board_nor_erase,
#ifndef DOOR_UNSIGNED
        .verifier = &door_verifier,
#endif
    };
    static uint8_t buffer[256];
    bloomwire_status status = bloomwire_slots_start(&slots, &flash, bloomwire_use_static(),
                                                    bloomwire_use_siphash13_verbatim(), NULL, buffer, sizeof buffer);
    if (status != BLOOMWIRE_OK) return status;
    do status = bloomwire_slots_step(&slots); /* feed the watchdog here */
    while (status == BLOOMWIRE_WORKING);
    return status;
}

/* An error is never BLOOMWIRE_ABSENT, so without a good list the door stays shut. */
bool door_may_enter(uint64_t badge) {
    return bloomwire_contains_u64(bloomwire_slots_filter(&slots), badge) == BLOOMWIRE_ABSENT;
}

uint64_t door_serial(void) {
    uint64_t answering, highest;
    if (bloomwire_slots_serials(&slots, &answering, &highest) != BLOOMWIRE_OK) return 0;
    return answering == highest ? answering : 0;
}

static bloomwire_transfer transfer;

/* Asks for those of the next 32 pieces that are missing, and stores whichever of them arrive. */
static void fetch(uint32_t first) {
    uint32_t wanted = 0;
    for (uint32_t i = 0; i < 32; i++)
        if (bloomwire_transfer_has(&transfer, first + i) == 0) wanted |= 1u << i;
    radio_ask(first, wanted);
    uint8_t packet[RADIO_PACKET_BYTES];
    for (size_t len; (len = radio_receive(packet)) > 3;) {
        const uint32_t index = packet[1] | (uint32_t)packet[2] << 8;
        /* A piece that is not stored stays missing, and is asked for again. */
        if (bloomwire_transfer_put(&transfer, index, packet + 3, len - 3) != BLOOMWIRE_OK) return;
    }
}

bloomwire_status door_update(void) {
    const radio_offer offer = radio_get_offer();
    bloomwire_status status = bloomwire_transfer_begin(&transfer, &slots, offer.id, offer.len,
                                                       RADIO_PIECE_BYTES, offer.is_patch);
    if (status != BLOOMWIRE_OK) return status;
    do {
        uint32_t first_missing;
        status = bloomwire_transfer_step(&transfer, &first_missing);
        if (status == BLOOMWIRE_MISSING) fetch(first_missing);
        door_other_work();
    } while (status == BLOOMWIRE_WORKING || status == BLOOMWIRE_MISSING);
    return status;
}
