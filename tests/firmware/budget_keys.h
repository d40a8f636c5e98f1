/* What the measured filter is built from, and asked for. SECRET is `secret` or NULL. */
#include <stdint.h>

enum { KEYS = 4, KEY_BYTES = 16 };

/* Each starts at another alignment. */
static const uint8_t keys[KEYS][KEY_BYTES + 1] = {
    "0123456789abcdef", "device-000012345", "Zx81/QL+Spectrum", "~~~~~~~~~~~~~~~~"};

/* For mix64, which takes nothing else. */
__attribute__((unused)) static const uint64_t integers[KEYS] = {7, 9400000000, 0x70b3d57ed0000001,
                                                                UINT64_MAX};

__attribute__((unused)) static const uint8_t secret[] = "sixteen by 8 bit";
