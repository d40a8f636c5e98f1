/* Plans and builds a filter of each kind with each hash, and saves the files end to end. The host
   does the same with the command, and compares. KEYS, CAPACITY and RATE come from there. */
#include "bloomwire.h"
#include "board.h"

static uint32_t build(uint32_t kind, uint32_t hash, uint32_t address) {
    static uint8_t memory[8192];
    bloomwire_filter filter;
    bloomwire_geometry geometry;
    bloomwire_options options = BLOOMWIRE_OPTIONS_INIT;
    options.hash = hash;
    options.key_type = BLOOMWIRE_KEY_TYPE_INT;
    options.key_length = 8;
    board_require(bloomwire_plan(kind, CAPACITY, RATE, &geometry) == BLOOMWIRE_OK, "planning");
    board_require(bloomwire_init(&filter, &geometry, &options, memory, sizeof memory) == BLOOMWIRE_OK,
                  "making the filter");
    for (uint64_t key = 0; key < KEYS; key++)
        board_require(bloomwire_insert_u64(&filter, key) >= 0, "inserting");

    uint8_t piece[100]; /* so that pieces straddle the header's end, and words */
    size_t offset = 0, len;
    do {
        board_require(bloomwire_write_at(&filter, offset, piece, sizeof piece, &len) == BLOOMWIRE_OK &&
                          board_flash_write(address + offset, piece, len),
                      "saving");
        offset += len;
    } while (len);
    return address + offset;
}

/* Sizes past a 32-bit address space are planned in full and then refused, never wrapped. */
static void check_large_sizes(void) {
    bloomwire_filter filter;
    bloomwire_geometry geometry;
    uint8_t memory[64];
    board_require(bloomwire_plan(BLOOMWIRE_KIND_CLASSIC, 536870912, 0.001, &geometry) == BLOOMWIRE_OK &&
                      bloomwire_geometry_bytes(&geometry) / 1000000 == 964,
                  "planning past 2^32 bits");
    board_require(bloomwire_init(&filter, &geometry, NULL, memory, sizeof memory) ==
                      BLOOMWIRE_ERROR_BUFFER_TOO_SMALL,
                  "refusing 964 MB");
    geometry.cells = (1ull << 35) + 64; /* 8 bytes, if wrapped */
    board_require(bloomwire_init(&filter, &geometry, NULL, memory, sizeof memory) == BLOOMWIRE_ERROR_TOO_LARGE,
                  "refusing 4 GiB");
    board_require(bloomwire_view_payload(&filter, &geometry, NULL, memory, 8) < 0, "refusing to view 4 GiB");
}

int main(void) {
    uint32_t address = 0;
    for (uint32_t kind = BLOOMWIRE_KIND_CLASSIC; kind <= BLOOMWIRE_KIND_WINDOW; kind++) {
        address = build(kind, BLOOMWIRE_HASH_SIPHASH13, address);
        address = build(kind, BLOOMWIRE_HASH_XXH3, address);
    }
    check_large_sizes();
    return 0;
}
