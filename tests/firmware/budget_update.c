/* The programs that measure updates. Each queries a list on a chip, which is an array here. With
   PATCH it first applies a patch, and with SLOTS the list is in two slots. */
#include "bloomwire.h"

/* A file spans several sectors, so that the stack is measured while erasing too. */
enum { SLOT = 512, SECTOR = 128 };

static const uint8_t old[] = {
#include "old.inc"
};
static const uint8_t new[] = {
#include "new.inc"
};
static const uint8_t patch[] = {
#include "patch.inc"
};

static volatile uint8_t chip[2 * SLOT];

static int32_t read_chip(void *context, uint64_t address, void *buffer, size_t len) {
    (void)context;
    for (size_t i = 0; i < len; i++) ((uint8_t *)buffer)[i] = ~chip[address + i];
    return 0;
}

/* The context is an address to count from. */
static int32_t program_chip(void *context, uint64_t address, const void *bytes, size_t len) {
    for (size_t i = 0; i < len; i++) chip[(uintptr_t)context + address + i] = ~((uint8_t *)bytes)[i];
    return 0;
}

static int32_t erase_chip(void *context, uint64_t address) {
    (void)context;
    for (size_t i = 0; i < SECTOR; i++) chip[address + i] = 0;
    return 0;
}

#define REQUIRE(call) \
    if ((call) != BLOOMWIRE_OK) return 1

int main(void) {
    __asm__ volatile("" : : "r"(new), "r"(patch), "r"(program_chip), "r"(erase_chip));
    program_chip(NULL, 0, old, sizeof old);
    const bloomwire_kind_part *kind = bloomwire_use_blocked();
    const bloomwire_hash_part *hash = bloomwire_use_siphash13();

#ifdef SLOTS
    static const bloomwire_flash flash = {
        .size = sizeof flash, .addresses = {0, SLOT}, .slot_bytes = SLOT, .sector_bytes = SECTOR,
        .write_bytes = 4, .read = read_chip, .program = program_chip, .erase = erase_chip};
    static bloomwire_slots slots;
    static uint8_t buffer[4];
    REQUIRE(bloomwire_slots_open(&slots, &flash, kind, hash, NULL, buffer, sizeof buffer));
    REQUIRE(bloomwire_slots_begin(&slots));
#else
    static bloomwire_filter filter;
    REQUIRE(bloomwire_external_with(&filter, kind, hash, read_chip, NULL, NULL));
#endif

#ifdef PATCH
    static bloomwire_patcher patcher;
#ifdef SLOTS
    REQUIRE(bloomwire_slots_begin_patch(&slots, &patcher));
#else
    REQUIRE(bloomwire_patcher_init(&patcher, read_chip, program_chip, (void *)SLOT));
#endif
    REQUIRE(bloomwire_patcher_feed(&patcher, patch, sizeof patch));
    REQUIRE(bloomwire_patcher_finish(&patcher));
#elif defined(SLOTS)
    REQUIRE(bloomwire_slots_write(&slots, new, sizeof new));
#endif

#ifdef SLOTS
    REQUIRE(bloomwire_slots_commit(&slots));
    return bloomwire_contains(bloomwire_slots_filter(&slots), "new", 3) != BLOOMWIRE_MAYBE;
#else
    return bloomwire_contains(&filter, "old", 3) != BLOOMWIRE_MAYBE;
#endif
}
