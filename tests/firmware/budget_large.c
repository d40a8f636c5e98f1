/* Counts the instructions that a list of 70 KB costs in two slots, and prints each figure after its
   name. The emulator gives each instruction one nanosecond, so the 16 MHz SysTick counts them. */
#include "board.h"
#include "door.h"

#define SYSTICK ((volatile uint32_t *)0xe000e010)

/* The first slot holds list 1. Beyond the slots lie list 2, and a patch from list 2 to list 3. */
enum { SLOT = 96 << 10, LIST = 2 * SLOT, PATCH = 3 * SLOT, PIECE = 48 };

static bloomwire_slots slots;
static bloomwire_transfer transfer;
static uint32_t longest, erases;

static uint32_t since(uint32_t ticks) { return ((ticks - SYSTICK[2]) & 0xffffff) * 125 / 2; }

static void report(const char *name, uint32_t instructions) {
    board_print(name);
    board_print(" ");
    board_print_number(instructions);
    board_print("\n");
}

/* The emulator's chip takes no instructions for each byte, so these copy as a driver would. */
static void copy(volatile uint8_t *to, const uint8_t *from, size_t len) {
    while (len--) to[len] = from[len];
}

static int32_t read_chip(void *context, uint64_t address, void *to, size_t len) {
    uint8_t bytes[64];
    const int32_t status = board_nor_read(context, address, bytes, len);
    copy(to, bytes, len);
    return status;
}

static int32_t program_chip(void *context, uint64_t address, const void *from, size_t len) {
    uint8_t bytes[256];
    (void)context;
    copy(bytes, from, len);
    return !board_flash_write((uint32_t)address, bytes, len);
}

static uint8_t blank[BOARD_SECTOR_BYTES];

static int32_t erase_chip(void *context, uint64_t address) {
    (void)context;
    board_require(erases++ == 0, "erasing at most one sector in a call");
    return !board_flash_write((uint32_t)address, blank, sizeof blank);
}

static bloomwire_status slots_step(void) { return bloomwire_slots_step(&slots); }

static uint32_t missing;
static bloomwire_status transfer_step(void) { return bloomwire_transfer_step(&transfer, &missing); }

/* Steps until `last`, and gives the instructions that it took. */
static uint32_t steps(bloomwire_status (*step)(void), bloomwire_status last) {
    bloomwire_status status;
    uint32_t total = 0;
    do {
        const uint32_t ticks = SYSTICK[2];
        erases = 0;
        status = step();
        const uint32_t instructions = since(ticks);
        total += instructions;
        if (instructions > longest) longest = instructions;
    } while (status == BLOOMWIRE_WORKING);
    board_require(status == last, "ending as it must");
    return total;
}

/* Stores every piece, and gives the instructions from the last piece to the commit. */
static uint32_t deliver(uint32_t address, uint32_t len) {
    uint8_t piece[PIECE];
    board_require(!bloomwire_transfer_begin(&transfer, &slots, 1, len, PIECE, address == PATCH), "beginning");
    for (uint32_t at = 0; at < len; at += PIECE) {
        const size_t count = len - at < PIECE ? len - at : PIECE;
        steps(transfer_step, BLOOMWIRE_MISSING);
        board_require(board_flash_read(address + at, piece, count), "reading a piece");
        board_require(!bloomwire_transfer_put(&transfer, missing, piece, count), "storing a piece");
    }
    return steps(transfer_step, BLOOMWIRE_OK);
}

int main(void) {
    static const bloomwire_flash flash = {
        .size = sizeof flash, .addresses = {0, SLOT}, .slot_bytes = SLOT,
        .sector_bytes = BOARD_SECTOR_BYTES, .write_bytes = 4,
        .read = read_chip, .program = program_chip, .erase = erase_chip, .verifier = VERIFIER};
    static uint8_t buffer[256];
    for (size_t i = 0; i < sizeof blank; i++) blank[i] = 0xff;
    SYSTICK[1] = 0xffffff, SYSTICK[0] = 5; /* counts down with the CPU's clock */

    uint32_t ticks = SYSTICK[2], rounds = 500000;
    __asm__ volatile(".syntax unified\n1: subs %0, #1\nbne 1b" : "+l"(rounds) : : "cc");
    board_require(since(ticks) - 999000 < 2000, "counting a million instructions");

    board_require(!bloomwire_slots_start(&slots, &flash, bloomwire_use_static(), bloomwire_use_siphash13(),
                                         NULL, buffer, sizeof buffer), "starting");
    report("open", steps(slots_step, BLOOMWIRE_OK));
    board_require(bloomwire_slots_status(&slots) == BLOOMWIRE_OK, "finding list 1");
    report("commit", deliver(LIST, LIST_BYTES));
    report("patch", deliver(PATCH, PATCH_BYTES));
    report("step", longest);
    return 0;
}
