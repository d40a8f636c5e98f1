/* budget.c with bloomwire_inline.h, compiled for one kind and one hash. */
#include "bloomwire_inline.h"
#include "budget_keys.h"

static const uint8_t file[] = {
#include "filter.inc"
};

static bloomwire_inline filter;

#ifdef BLOOMWIRE_INLINE_HASH
/* The compiler must learn nothing from these functions' arguments, or it would do their work. */
__attribute__((noipa)) static int open_list(const void *bytes, size_t len, const uint8_t *with) {
    return bloomwire_inline_open(&filter, bytes, len, with);
}

#if BLOOMWIRE_INLINE_HASH == BLOOMWIRE_HASH_MIX64
#define KEY(i) integers[i]
__attribute__((noipa)) static int query(uint64_t key) {
    return bloomwire_inline_contains_u64(&filter, key);
}
#else
#define KEY(i) keys[i], KEY_BYTES
__attribute__((noipa)) static int query(const void *key, size_t len) {
    return bloomwire_inline_contains(&filter, key, len);
}
#endif
#endif

int main(void) {
    __asm__ volatile("" : : "r"(&filter), "r"(file), "r"(keys), "r"(integers), "r"(SECRET));
#ifdef BLOOMWIRE_INLINE_HASH
    if (open_list(file, sizeof file, SECRET)) return 1;
    for (size_t i = 0; i < KEYS; i++)
        if (query(KEY(i)) != BLOOMWIRE_MAYBE) return 1;
#endif
    return 0;
}
