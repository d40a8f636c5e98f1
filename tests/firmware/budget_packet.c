/* Makes a filter for one packet, inserts, unites it with a received one, estimates its keys and
   asks if it is overfull. Without HASH it is the same program with no library. */
#include "bloomwire.h"
#include "plan.h"

static const bloomwire_geometry geometry = {
    .kind = PLAN_KIND, .hashes = PLAN_HASHES, .cells = PLAN_CELLS, .capacity = PLAN_CAPACITY,
    .rate = PLAN_RATE};

static const uint8_t received[PLAN_BARE_BYTES] = {
#include "filter.inc"
};

static bloomwire_filter filter;
static uint8_t memory[PLAN_BYTES], sent[PLAN_BARE_BYTES];

int main(void) {
    __asm__ volatile("" : : "r"(&filter), "r"(&geometry), "r"(received), "r"(memory), "r"(sent));
#ifdef HASH
    uint64_t keys;
    if (bloomwire_init_with(&filter, bloomwire_use_classic(), HASH(), &geometry,
                            NULL, memory, sizeof memory) ||
        bloomwire_insert_u64(&filter, 1000) || bloomwire_union_bare(&filter, received, sizeof received) ||
        bloomwire_write_bare(&filter, sent, sizeof sent) || bloomwire_bare_keys(&filter, &keys) ||
        bloomwire_bare_is_overfull(&filter))
        return 1;
    /* The received filter holds the ids from 0 to 9. */
    if (keys < 9 || keys > 13 || bloomwire_insert_u64(&filter, 7) != BLOOMWIRE_MAYBE) return 1;
#endif
    return 0;
}
