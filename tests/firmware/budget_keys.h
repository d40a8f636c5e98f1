/* What the measured filter is built from, and asked for. SECRET is `secret` or NULL. */
#include <stdint.h>

enum { KEYS = 4, KEY_BYTES = 16 };

/* Each starts at another alignment. */
static const uint8_t keys[KEYS][KEY_BYTES + 1] = {
    "0123456789abcdef", "device-000012345", "Zx81/QL+Spectrum", "~~~~~~~~~~~~~~~~"};

__attribute__((unused)) static const uint8_t secret[] = "sixteen by 8 bit";
