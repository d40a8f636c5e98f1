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

/* Each vector is its name, secret and file, whether the header reads such files and whether it
   builds them, and if so its operations and its probes. Each of those steps is a key, its form and
   the answer. Bytes and steps follow a 16-bit count. */
enum { BYTES, INTEGER, TURN };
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

static uint8_t key[1025];

/* Inserts or asks for the key in `key`. */
static int call(bloomwire_inline *f, bool inserts, uint8_t form, size_t len) {
    if (form == TURN) return bloomwire_inline_turn(f);
    if (form == INTEGER) {
        const uint64_t integer = bwi_load64(key);
        const int answer = inserts ? bloomwire_inline_insert_u64(f, integer)
                                   : bloomwire_inline_contains_u64(f, integer);
        /* The calls for integers have no parser here. */
        if (answer != BLOOMWIRE_ERROR_NO_SPELLINGS || !bwi_may_be_spelling_u64(integer)) return answer;
    }
    return inserts ? bloomwire_inline_insert(f, key, len) : bloomwire_inline_contains(f, key, len);
}

static void take_steps(bloomwire_inline *filters, int count, bool inserts) {
    for (size_t steps = take_len(); steps > 0; steps--) {
        const size_t len = take_bytes(key, sizeof key);
        const uint8_t form = take();
        const int answer = (int8_t)take();
        for (int i = 0; i < count; i++) board_require(call(filters + i, inserts, form, len) == answer, name);
    }
}

static uint8_t memory[768];

static void require_the_file(const bloomwire_inline *f) {
    board_require(bloomwire_inline_file_len(f) == file_len, name);
    board_require(bloomwire_inline_write(f, memory, file_len) == BLOOMWIRE_OK, name);
    for (size_t i = 0; i < file_len; i++) board_require(memory[i] == BYTE_AT(file + i), name);
}

/* Builds the file from the parameters in its header. `opened` is that file. */
static void build(const bloomwire_inline *opened, const uint8_t *secret) {
    const size_t metadata_len = BYTE_AT(file + 22);
    board_require(read_file(NULL, 0, key, 64 + metadata_len) == 0, name);
    const bloomwire_inline_plan plan = {
        key[5], key[8], key[9], bwi_load48(key + 16), bwi_load48(key + 30), bwi_load64(key + 40)};
    const bloomwire_inline_options options = {
        .secret = secret, .seed = bwi_load64(key + 48), .hash = key[6], .key_type = key[10],
        .verbatim = !(key[7] & 16), .ignore_case = key[7] & 2, .unicode = key[7] / 4 % 4,
        .prefix = key[12], .key_length = key[14], .metadata = key + 64, .metadata_len = metadata_len};
    bloomwire_inline f;
    board_require(bloomwire_inline_init(&f, &plan, &options, memory, sizeof memory) == 0, name);
    take_steps(&f, 1, true);
    require_the_file(&f);

    board_require(bloomwire_inline_resume(&f, memory, file_len, secret) == BLOOMWIRE_OK, name);
    if (plan.kind == BLOOMWIRE_KIND_WINDOW) return;
    const size_t bare_len = bloomwire_inline_bare_len(&f);
    if (bare_len) board_require(bloomwire_inline_write_bare(&f, key, bare_len) == 0, name);
    board_require(!bloomwire_inline_clear(&f) && !bloomwire_inline_union(&f, opened), name);
    require_the_file(&f);
    if (!bare_len) return;
    board_require(!bloomwire_inline_clear(&f) && !bloomwire_inline_union_bare(&f, key, bare_len), name);
    require_the_file(&f);
}

static void check(void) {
    uint8_t secret_bytes[BLOOMWIRE_SECRET_BYTES];
    name[take_bytes(name, sizeof name - 1)] = '\0';
    const uint8_t *secret = take_bytes(secret_bytes, sizeof secret_bytes) ? secret_bytes : NULL;
    file_len = take_len();
    file = cursor;
    cursor += file_len;
    const bool is_read = take(), is_built = take();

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
    if (is_built) build(filters, secret);
    if (is_read) take_steps(filters, 2, false);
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
