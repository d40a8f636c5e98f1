/* Tests and inserts packets' ids, in a window that has had the ids from 0 to 342. Its four
   generations are full after one more. Without HASH it is the same program with no library. */
#include "bloomwire.h"

static uint8_t file[] = {
#include "filter.inc"
};

static bloomwire_filter filter;

int main(void) {
    __asm__ volatile("" : : "r"(&filter), "r"(file));
#ifdef HASH
    if (bloomwire_resume_with(&filter, bloomwire_use_window(), HASH(), file,
                              sizeof file, NULL))
        return 1;
    if (bloomwire_insert_u64(&filter, 343) != BLOOMWIRE_ABSENT) return 1;
    /* The longest call: only the last generation has this id, and the first must be cleared. */
    if (bloomwire_insert_u64(&filter, 300) != BLOOMWIRE_MAYBE) return 1;
    if (bloomwire_insert_u64(&filter, 0) != BLOOMWIRE_ABSENT) return 1;
    if (bloomwire_insert_u64(&filter, 100) != BLOOMWIRE_MAYBE) return 1;
#endif
    return 0;
}
