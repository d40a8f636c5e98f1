/* A parcel scanner that knows which tracking numbers are on hold. The filter is several times the
   size of RAM, and stays on a serial flash chip. */
#include "bloomwire.h"
#include "board.h"

struct chip {
    uint32_t address, size; /* of the filter's partition */
    uint32_t reads;
    bool is_unplugged;
};

static int32_t read_chip(void *context, uint64_t offset, void *buffer, size_t len) {
    struct chip *chip = context;
    chip->reads++;
    if (chip->is_unplugged || offset + len > chip->size) return -1;
    return board_flash_read(chip->address + (uint32_t)offset, buffer, len) ? 0 : -1;
}

static bloomwire_filter on_hold;

/* Reads the whole file once, 64 bytes at a time, to check its CRCs. */
static bloomwire_status open_list(struct chip *chip) {
    return bloomwire_external_with(&on_hold, bloomwire_use_blocked(), bloomwire_use_siphash13(),
                                   read_chip, chip, NULL);
}

static uint32_t count_answers(uint64_t first, uint32_t count, bloomwire_status answer) {
    uint32_t found = 0;
    for (uint32_t i = 0; i < count; i++)
        found += bloomwire_contains_u64(&on_hold, first + i) == answer;
    return found;
}

int main(void) {
    const uint64_t held = 9400000000, cleared = 9500000000; /* 50,000 from `held` are listed */
    static struct chip chip = {.address = 0, .size = 1 << 20};

    board_require(open_list(&chip) == BLOOMWIRE_OK, "opening the list");
    board_require(chip.reads * 64 > 3 * BOARD_RAM_BYTES, "a list far larger than RAM");

    chip.reads = 0;
    board_require(count_answers(held, 2000, BLOOMWIRE_MAYBE) == 2000, "finding held parcels");
    board_require(count_answers(cleared, 2000, BLOOMWIRE_ABSENT) > 1960, "passing the others");
    board_require(chip.reads == 4000, "one read for each query");
    board_print_number(chip.reads);
    board_print(" reads answered 4000 queries\n");

    chip.is_unplugged = true;
    board_require(count_answers(cleared, 100, BLOOMWIRE_ERROR_IO) == 100, "reporting failed reads");
    chip.is_unplugged = false;
    board_require(count_answers(held, 100, BLOOMWIRE_MAYBE) == 100, "going on after them");

    bloomwire_free(&on_hold);
    chip.size = 4096;
    board_require(open_list(&chip) == BLOOMWIRE_ERROR_IO, "refusing a list that is cut short");
    return 0;
}
