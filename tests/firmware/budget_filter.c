/* Builds the filter that budget.c opens, on the device, and saves it to the flash chip. */
#include "bloomwire.h"
#include "board.h"
#include "budget_keys.h"

int main(void) {
    static uint8_t memory[256], file[BLOOMWIRE_FILE_BYTES(sizeof memory, 0)];
    bloomwire_filter filter;
    static const bloomwire_geometry geometry = {
        .kind = BLOOMWIRE_KIND_BLOCKED, .hashes = 8, .cells = 1024, .capacity = 100, .rate = 0.01};
    bloomwire_options options = BLOOMWIRE_OPTIONS_INIT;
    options.secret = SECRET;
    options.key_length = HAS_INTEGERS ? 8 : KEY_BYTES;

    board_require(bloomwire_init_with(&filter, bloomwire_use_blocked(), HASH(), &geometry, &options,
                                      memory, sizeof memory) == 0,
                  "making the filter");
    for (size_t i = 0; i < KEYS; i++) {
        const void *key = HAS_INTEGERS ? (const void *)&integers[i] : keys[i];
        board_require(bloomwire_insert(&filter, key, options.key_length) >= 0, "inserting");
    }
    board_require(bloomwire_write(&filter, file, sizeof file) == 0, "writing");
    board_require(board_flash_write(0, file, bloomwire_file_len(&filter)), "saving");
    return 0;
}
