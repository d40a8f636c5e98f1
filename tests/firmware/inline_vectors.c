/* The golden vectors through bloomwire_inline.h, with no library. On an AVR all of them stay in
   program memory. It prints the number that passed. */
#include "bloomwire_inline.h"
#include "board.h"

#ifdef __AVR__
#define FLASH PROGMEM
#define BYTE_AT pgm_read_byte
#define OPEN bloomwire_inline_open_progmem
_Static_assert(sizeof(double) == 4 && sizeof(size_t) == 2, "an AVR is small");
#else
#define FLASH
#define BYTE_AT(address) (*(address))
#define OPEN bloomwire_inline_open
#endif

/* Each vector is its name, secret and file, whether the header reads such files, and its probes.
   Each probe is a key, whether that is an integer, and the answer. Bytes follow a 16-bit length. */
#include "inline_vectors.inc"

static char name[64];
static const uint8_t *cursor, *file;
static size_t file_len, damaged_at;

static uint8_t take(void) { return BYTE_AT(cursor++); }

static size_t take_len(void) {
    const size_t low = take();
    return low | (size_t)take() << 8;
}

static size_t take_bytes(void *to, size_t room) {
    const size_t len = take_len();
    board_require(len <= room, "room for a vector's bytes");
    for (size_t i = 0; i < len; i++) ((uint8_t *)to)[i] = take();
    return len;
}

static int32_t read_file(void *context, uint64_t offset, void *buffer, size_t len) {
    (void)context;
    if (offset + len > file_len) return -1;
    for (size_t i = 0, at = (size_t)offset; i < len; i++, at++)
        ((uint8_t *)buffer)[i] = BYTE_AT(file + at) ^ (at == damaged_at);
    return 0;
}

static void probe(const bloomwire_inline *filters) {
    static uint8_t key[1025];
    const size_t len = take_bytes(key, sizeof key);
    const bool is_integer = take();
    const int answer = (int8_t)take();
    uint64_t integer = 0;
    for (int at = 7; at >= 0; at--) integer = integer << 8 | key[at];
    for (const bloomwire_inline *f = filters; f < filters + 2; f++) {
        board_require(bloomwire_inline_contains(f, key, len) == answer, name);
        if (is_integer) board_require(bloomwire_inline_contains_u64(f, integer) == answer, name);
    }
}

static void check(void) {
    uint8_t secret_bytes[BLOOMWIRE_SECRET_BYTES];
    name[take_bytes(name, sizeof name - 1)] = '\0';
    const uint8_t *secret = take_bytes(secret_bytes, sizeof secret_bytes) ? secret_bytes : NULL;
    file_len = take_len();
    file = cursor;
    cursor += file_len;
    const bool is_read = take();

    bloomwire_inline filters[2];
    damaged_at = file_len - 1;
    board_require(bloomwire_inline_external(filters, read_file, NULL, secret) < 0, name);
    board_require(OPEN(filters, file, file_len - 1, secret) < 0, name);
    board_require(bloomwire_inline_contains_u64(filters, 0) < 0, name);

    damaged_at = file_len;
    const int status = OPEN(&filters[0], file, file_len, secret);
    board_require(bloomwire_inline_external(&filters[1], read_file, NULL, secret) == status, name);
    board_require(is_read ? status == BLOOMWIRE_OK
                          : status == BLOOMWIRE_ERROR_MISMATCH_KIND ||
                                status == BLOOMWIRE_ERROR_MISMATCH_HASH,
                  name);
    for (size_t probes = take_len(); probes > 0; probes--) probe(filters);
}

int main(void) {
    uint32_t passed = 0;
    for (; passed < sizeof vectors / sizeof *vectors; passed++) {
        cursor = vectors[passed];
        check();
    }
    board_print_number(passed);
    board_print("\n");
    board_exit(0);
}
