/* A link that loses, repeats and reorders packets of up to 51 bytes. */
#ifndef RADIO_H
#define RADIO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A packet is a type byte, a piece's index in 2 little-endian bytes, and the piece. */
enum { RADIO_PIECE_BYTES = 48, RADIO_PACKET_BYTES = 3 + RADIO_PIECE_BYTES };

typedef struct {
    uint32_t id, len;
    bool is_patch;
} radio_offer;

/* What the server has for this door. */
radio_offer radio_get_offer(void);

/* Asks for piece `first + i`, for each bit i of `wanted`. */
void radio_ask(uint32_t first, uint32_t wanted);

/* Gives the next packet's length, or 0 once the air is silent. */
size_t radio_receive(uint8_t packet[RADIO_PACKET_BYTES]);

#endif
