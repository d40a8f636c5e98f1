/* The program that the budgets are about: it opens, verifies and queries a blocked filter.
   Without HASH it is the same program, with the same data and handle, but no library. */
#include "bloomwire.h"
#include "budget_keys.h"

static const uint8_t file[] = {
#include "filter.inc"
};

static bloomwire_filter filter;
_Static_assert(sizeof filter == 192, "docs/guides/embedded.md gives the size of a handle");

int main(void) {
#ifdef HASH
    if (bloomwire_view_with(&filter, bloomwire_use_blocked(), HASH(), file, sizeof file, SECRET))
        return 1;
    for (size_t i = 0; i < KEYS; i++)
        if (bloomwire_contains(&filter, keys[i], KEY_BYTES) != BLOOMWIRE_MAYBE) return 1;
#else
    __asm__ volatile("" : : "r"(&filter), "r"(file), "r"(keys), "r"(SECRET));
#endif
    return 0;
}
