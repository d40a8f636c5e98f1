/*
 * Bloomwire in one header: it queries and builds filters with no library, heap or floating point,
 * on any CPU that has a C99 or C++11 compiler. Licence: MIT OR Apache-2.0.
 *
 *     bloomwire_inline f;
 *     if (bloomwire_inline_open(&f, file, len, NULL) != BLOOMWIRE_OK) { refuse the file }
 *     if (bloomwire_inline_contains(&f, key, key_len) == BLOOMWIRE_ABSENT) { skip the lookup }
 *
 * Results are those of bloomwire.h: errors are negative and BLOOMWIRE_ABSENT is 0, so no error can
 * read as "absent". The functions for users start with bloomwire_inline_. Names that start with
 * bwi_ or BWI_, and the fields of an open filter, are private.
 *
 * It builds classic, blocked and window filters, and also reads static ones, hashed with
 * SipHash-1-3 or mix64. Another kind gives BLOOMWIRE_ERROR_MISMATCH_KIND, and another hash
 * BLOOMWIRE_ERROR_MISMATCH_HASH. To compile in only one of either, define its macro before
 * including this file:
 *
 *     #define BLOOMWIRE_INLINE_KIND BLOOMWIRE_KIND_BLOCKED
 *     #define BLOOMWIRE_INLINE_HASH BLOOMWIRE_HASH_SIPHASH13
 *
 * Naming the hash also leaves out the parsers that make the text "42" and the number 42 one key.
 * Text that needs them then gives BLOOMWIRE_ERROR_NO_SPELLINGS. To keep them, or to leave them out
 * of any build, define BLOOMWIRE_INLINE_SPELLINGS as 1 or 0.
 *
 * On a 64-bit CPU, a build with those parsers also reads filters of domains or addresses. Other
 * builds refuse such a file with BLOOMWIRE_ERROR_UNKNOWN_FLAGS, unless BLOOMWIRE_INLINE_BLOCKLISTS
 * is defined as 1.
 *
 * `cargo xtask header` joins the files of the folder `inline` into bloomwire_inline.h.
 */

#ifndef BLOOMWIRE_INLINE_H
#define BLOOMWIRE_INLINE_H

#include <stddef.h>
#include <stdint.h>

/* ---- Codes ---- */

/* These repeat bloomwire.h token for token, so a compiler that sees both checks them. */
#define BLOOMWIRE_KIND_CLASSIC 1
#define BLOOMWIRE_KIND_BLOCKED 2
#define BLOOMWIRE_KIND_WINDOW 5
#define BLOOMWIRE_KIND_STATIC 6
#define BLOOMWIRE_HASH_DEFAULT 0
#define BLOOMWIRE_HASH_SIPHASH13 1
#define BLOOMWIRE_HASH_MIX64 3
#define BLOOMWIRE_KEY_TYPE_TEXT 0
#define BLOOMWIRE_KEY_TYPE_HEX 1
#define BLOOMWIRE_KEY_TYPE_INT 2
#define BLOOMWIRE_KEY_TYPE_DOMAIN 3
#define BLOOMWIRE_KEY_TYPE_IP 4
#define BLOOMWIRE_SECRET_BYTES 16
#define BLOOMWIRE_HEADER_BYTES 64
#define BLOOMWIRE_OK 0
#define BLOOMWIRE_ABSENT 0
#define BLOOMWIRE_MAYBE 1
#define BLOOMWIRE_ERROR_INVALID_ARGUMENT -1
#define BLOOMWIRE_ERROR_INVALID_HANDLE -2
#define BLOOMWIRE_ERROR_READ_ONLY -3
#define BLOOMWIRE_ERROR_TOO_LARGE -6
#define BLOOMWIRE_ERROR_INVALID_GEOMETRY -7
#define BLOOMWIRE_ERROR_BUFFER_TOO_SMALL -10
#define BLOOMWIRE_ERROR_KEY_LENGTH -12
#define BLOOMWIRE_ERROR_UNSUPPORTED -14
#define BLOOMWIRE_ERROR_NOT_A_FILTER -15
#define BLOOMWIRE_ERROR_UNKNOWN_VERSION -16
#define BLOOMWIRE_ERROR_UNKNOWN_FLAGS -19
#define BLOOMWIRE_ERROR_UNKNOWN_KEY_TYPE -20
#define BLOOMWIRE_ERROR_TRUNCATED -21
#define BLOOMWIRE_ERROR_HEADER_CHECKSUM -22
#define BLOOMWIRE_ERROR_PAYLOAD_CHECKSUM -23
#define BLOOMWIRE_ERROR_MALFORMED -24
#define BLOOMWIRE_ERROR_SECRET_REQUIRED -25
#define BLOOMWIRE_ERROR_WRONG_SECRET -26
#define BLOOMWIRE_ERROR_SECRET_UNSUPPORTED -27
#define BLOOMWIRE_ERROR_IO -29
#define BLOOMWIRE_ERROR_MISMATCH_KIND -30
#define BLOOMWIRE_ERROR_MISMATCH_SIZE -31
#define BLOOMWIRE_ERROR_MISMATCH_HASHES -32
#define BLOOMWIRE_ERROR_MISMATCH_HASH -33
#define BLOOMWIRE_ERROR_MISMATCH_SEED -34
#define BLOOMWIRE_ERROR_MISMATCH_SECRET -35
#define BLOOMWIRE_ERROR_MISMATCH_KEY_RULES -36
#define BLOOMWIRE_ERROR_KEY_RULES_UNSUPPORTED -37
#define BLOOMWIRE_ERROR_INTEGER_AS_TEXT -38
#define BLOOMWIRE_ERROR_NO_UNICODE -40
#define BLOOMWIRE_ERROR_AMBIGUOUS_KEY -52
#define BLOOMWIRE_ERROR_SPELLING -55
#define BLOOMWIRE_ERROR_NO_SPELLINGS -64
#define BLOOMWIRE_ERROR_NO_DIGEST -69
#define BLOOMWIRE_ERROR_BLOCKLIST_UNSUPPORTED -70
#define BLOOMWIRE_FILE_BYTES(payload_bytes, metadata_bytes) \
  (BLOOMWIRE_HEADER_BYTES + ((metadata_bytes) + 63) / 64 * 64 + (payload_bytes))

/* ---- The compiler and the CPU ---- */

#ifdef BLOOMWIRE_INLINE_KIND
#define BWI_READS(kind) (BLOOMWIRE_INLINE_KIND == BLOOMWIRE_KIND_##kind)
#define BWI_IS(f, name) ((void)(f), BWI_READS(name))
#else
#define BWI_READS(kind) 1
#define BWI_IS(f, name) ((f)->kind == BLOOMWIRE_KIND_##name)
#endif

#ifdef BLOOMWIRE_INLINE_HASH
#define BWI_KNOWS(hash) (BLOOMWIRE_INLINE_HASH == BLOOMWIRE_HASH_##hash)
#define BWI_USES(f, name) ((void)(f), BWI_KNOWS(name))
#else
#define BWI_KNOWS(hash) 1
#define BWI_USES(f, name) ((f)->hash == BLOOMWIRE_HASH_##name)
#endif

#ifndef BLOOMWIRE_INLINE_SPELLINGS
#ifdef BLOOMWIRE_INLINE_HASH
#define BLOOMWIRE_INLINE_SPELLINGS 0
#else
#define BLOOMWIRE_INLINE_SPELLINGS 1
#endif
#endif

#define BWI_SCORES (BWI_KNOWS(SIPHASH13) && !BLOOMWIRE_INLINE_SPELLINGS)

#if !BWI_READS(CLASSIC) && !BWI_READS(BLOCKED) && !BWI_READS(WINDOW) && !BWI_READS(STATIC)
#error "BLOOMWIRE_INLINE_KIND must be BLOOMWIRE_KIND_BLOCKED, _CLASSIC, _WINDOW or _STATIC"
#endif
#if !BWI_KNOWS(SIPHASH13) && !BWI_KNOWS(MIX64)
#error "BLOOMWIRE_INLINE_HASH must be BLOOMWIRE_HASH_SIPHASH13 or _MIX64"
#endif

/* 64-bit CPUs get the fastest code, and others the shortest. Tests set this to run both. */
#ifndef BWI_FAST
#if defined(_WIN64) || (defined(__SIZEOF_POINTER__) && __SIZEOF_POINTER__ >= 8)
#define BWI_FAST 1
#else
#define BWI_FAST 0
#endif
#endif

#ifndef BLOOMWIRE_INLINE_BLOCKLISTS
#define BLOOMWIRE_INLINE_BLOCKLISTS (BWI_FAST && BLOOMWIRE_INLINE_SPELLINGS)
#endif

/* Whether a filter holds domains or addresses. */
#define BWI_LISTS(f) (BLOOMWIRE_INLINE_BLOCKLISTS && (f)->flags & BWI_BLOCKLIST)

#if defined(__GNUC__)
#define BWI_INLINE static inline __attribute__((always_inline, unused))
#define BWI_CALLED static __attribute__((noinline, unused))
#define BWI_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define BWI_ASSUME(fact) ((fact) ? (void)0 : __builtin_unreachable())
#define BWI_MUST_USE __attribute__((warn_unused_result))
#else
#define BWI_INLINE static inline
#define BWI_CALLED static inline
#define BWI_LIKELY(condition) (condition)
#define BWI_ASSUME(fact) ((void)0)
#define BWI_MUST_USE
#endif

#if BWI_FAST
#define BWI_HELPER BWI_INLINE
typedef uint64_t bwi_offset;
#else
#define BWI_HELPER BWI_CALLED
typedef uint32_t bwi_offset;
#endif

#ifdef __cplusplus
#define BWI_AS(type, value) static_cast<type>(value)
#define BWI_NULL nullptr
#else
#define BWI_AS(type, value) ((type)(value))
#define BWI_NULL NULL
#endif
#define BWI_U32(value) BWI_AS(uint32_t, value)
#define BWI_U64(value) BWI_AS(uint64_t, value)

/* An AVR would copy constant tables into its RAM. */
#ifdef __AVR__
#include <avr/pgmspace.h>
#define BWI_TABLE PROGMEM
#define BWI_ENTRY(table, index) pgm_read_dword(&(table)[index])
#else
#define BWI_TABLE
#define BWI_ENTRY(table, index) ((table)[index])
#endif

#if defined(__AVX512F__)
#define BWI_AVX512
#include <immintrin.h>
#elif defined(__AVX2__)
#define BWI_AVX2
#include <immintrin.h>
#elif defined(__ARM_NEON) && defined(__aarch64__) && !defined(__ARM_BIG_ENDIAN)
#define BWI_NEON
#include <arm_neon.h>
#endif

/* ---- Types ---- */

/* Copies `len` bytes, at most 64, from `offset` in a filter file to `buffer`. Returns 0 on
 * success. It is the type of bloomwire_read_fn. */
typedef int32_t (*bloomwire_inline_read_fn)(void *context, uint64_t offset, void *buffer,
                                            size_t len);

/* One part of a static filter: its record, and where its table and its words start. */
typedef struct bwi_part {
  uint32_t shards, blocks, narrow, columns, salt;
  bwi_offset table, words;
} bwi_part;

/* An open filter. It owns nothing, may be copied, and holds the secret if there is one. Any number
 * of queries may run at once. One that is zeroed, or whose opening failed, answers with errors. */
typedef struct bloomwire_inline {
  uint8_t is_open, kind, hash, flags, hashes, generations, key_type, part_count;
  uint16_t prefix, key_length;
  /* The file is at `bytes`, or behind `read`, and its payload `start` bytes in. */
  const uint8_t *bytes;
  bloomwire_inline_read_fn read;
  void *context;
  bwi_offset start, size;
  uint64_t cells;
  /* SipHash's first state, or mix64's mask. */
  uint64_t state[4];
  /* The payload, if it may change. */
  uint8_t *writable;
  /* For mix64 and 8 hashes in memory, the payload and the lines that may be read and written
   * with no other check. Otherwise the counts are 0. */
  const uint8_t *lines;
  size_t lines_to_read, lines_to_write;
  bwi_part parts[4];
} bloomwire_inline;

/* A file starts with BLMW. */
#define BWI_MAGIC 0x574d4c42UL

/* The bits of 1.0. Doubles from +0 to 1 are ordered like their bits. */
#define BWI_ONE 0x3ff0000000000000ULL

/* The header's flags. */
enum {
  BWI_SECRET = 1,
  BWI_IGNORE_CASE = 2,
  BWI_NFC = 4,
  BWI_CASELESS = 8,
  BWI_SPELLINGS = 16,
  BWI_BLOCKLIST = 64,
  BWI_TEXT_FLAGS = BWI_IGNORE_CASE | BWI_NFC | BWI_CASELESS
};

/* This flag says that a serial number and a signature lie before the payload. */
enum { BWI_STAMPED = 32, BWI_STAMP_BYTES = 128 };

/* Where the header's fields start, as docs/reference/format.md draws them. */
enum {
  BWI_AT_VERSION = 4,
  BWI_AT_KIND = 5,
  BWI_AT_HASH = 6,
  BWI_AT_FLAGS = 7,
  BWI_AT_HASHES = 8,
  BWI_AT_GENERATIONS = 9,
  BWI_AT_KEY_TYPE = 10,
  BWI_AT_RESERVED = 11,
  BWI_AT_PREFIX = 12,
  BWI_AT_KEY_LENGTH = 14,
  BWI_AT_CELLS = 16,
  BWI_AT_METADATA_LEN = 22,
  BWI_AT_PAYLOAD_LEN = 24,
  BWI_AT_CAPACITY = 30,
  BWI_AT_SECRET_CHECK = 36,
  BWI_AT_RATE = 40,
  BWI_AT_SEED = 48,
  BWI_AT_BODY_CRC = 56,
  BWI_AT_HEADER_CRC = 60
};

/* ---- Arithmetic ---- */

#define BWI_GOLDEN 0x9e3779b97f4a7c15ULL
#define BWI_STEP 0xd1342543de82ef95ULL

BWI_INLINE uint16_t bwi_load16(const uint8_t *at) {
  return BWI_AS(uint16_t, at[0] | BWI_AS(unsigned, at[1]) << 8);
}

BWI_HELPER uint32_t bwi_load32(const uint8_t *at) {
  return at[0] | BWI_U32(at[1]) << 8 | BWI_U32(at[2]) << 16 | BWI_U32(at[3]) << 24;
}

BWI_HELPER uint64_t bwi_load64(const uint8_t *at) {
  return bwi_load32(at) | BWI_U64(bwi_load32(at + 4)) << 32;
}

/* For a field that at least two more bytes follow. */
BWI_INLINE uint64_t bwi_load48(const uint8_t *at) { return bwi_load64(at) << 16 >> 16; }

BWI_HELPER void bwi_store(uint8_t *at, unsigned len, uint64_t value) {
  for (; len > 0; len--, value >>= 8) *at++ = BWI_AS(uint8_t, value);
}

BWI_INLINE void bwi_store64(uint8_t *at, uint64_t value) { bwi_store(at, 8, value); }

#if BWI_FAST || defined(__thumb2__) || defined(__riscv_mul) || defined(__i386__)
BWI_INLINE uint64_t bwi_multiply32(uint32_t a, uint32_t b) { return BWI_U64(a) * b; }
#else
/* Without a widening instruction, the compiler's routine would multiply all 64 bits. */
BWI_CALLED uint64_t bwi_multiply32(uint32_t a, uint32_t b) {
  const uint32_t a0 = a & 0xffff, a1 = a >> 16, b0 = b & 0xffff, b1 = b >> 16;
  const uint32_t first = a1 * b0 + (a0 * b0 >> 16), second = a0 * b1 + (first & 0xffff);
  return BWI_U64(a1 * b1 + (first >> 16) + (second >> 16)) << 32 | BWI_U32(a * b);
}
#endif

/* The low half of a product. */
BWI_HELPER uint64_t bwi_times(uint64_t a, uint64_t b) {
#if BWI_FAST
  return a * b;
#else
  const uint32_t cross = BWI_U32(a) * BWI_U32(b >> 32) + BWI_U32(a >> 32) * BWI_U32(b);
  const uint64_t low = bwi_multiply32(BWI_U32(a), BWI_U32(b));
  return BWI_U64(BWI_U32(low >> 32) + cross) << 32 | BWI_U32(low);
#endif
}

/* The high half of a product. `low` gets the other. */
BWI_INLINE uint64_t bwi_multiply(uint64_t a, uint64_t b, uint64_t *low) {
#if BWI_FAST && defined(__SIZEOF_INT128__)
  __extension__ const unsigned __int128 product = BWI_AS(unsigned __int128, a) * b;
  *low = BWI_U64(product);
  return BWI_U64(product >> 64);
#else
  const uint32_t a0 = BWI_U32(a), a1 = BWI_U32(a >> 32), b0 = BWI_U32(b), b1 = BWI_U32(b >> 32);
  const uint64_t lowest = bwi_multiply32(a0, b0);
  const uint64_t first = bwi_multiply32(a1, b0) + (lowest >> 32);
  const uint64_t second = bwi_multiply32(a0, b1) + BWI_U32(first);
  *low = second << 32 | BWI_U32(lowest);
  return bwi_multiply32(a1, b1) + (first >> 32) + (second >> 32);
#endif
}

BWI_INLINE uint64_t bwi_fold(uint64_t a, uint64_t b) {
  uint64_t low;
  const uint64_t high = bwi_multiply(a, b, &low);
  return low ^ high;
}

BWI_HELPER uint64_t bwi_high(uint64_t a, uint64_t b) {
  uint64_t low;
  return bwi_multiply(a, b, &low);
}

/* To the left, by 1 to 32 bits. */
BWI_INLINE uint64_t bwi_rotate(uint64_t word, int bits) {
  const uint32_t low = BWI_U32(word), high = BWI_U32(word >> 32);
  if (BWI_FAST || bits == 32) return word << bits | word >> (64 - bits);
  return BWI_U64(high << bits | low >> (32 - bits)) << 32 | (low << bits | high >> (32 - bits));
}

BWI_INLINE uint32_t bwi_swap32(uint32_t word) {
  return word << 24 | (word & 0xff00) << 8 | (word >> 8 & 0xff00) | word >> 24;
}

BWI_INLINE uint64_t bwi_swap(uint64_t word) {
#if BWI_FAST && defined(__GNUC__)
  return __builtin_bswap64(word);
#else
  return BWI_U64(bwi_swap32(BWI_U32(word))) << 32 | bwi_swap32(BWI_U32(word >> 32));
#endif
}

BWI_INLINE void bwi_set_bit(uint8_t *bytes, unsigned bit) {
  bytes[bit / 8] = BWI_AS(uint8_t, bytes[bit / 8] | 1u << bit % 8);
}

/* ---- CRC-32 ---- */

/* Moves a CRC on by one byte of zeros, four bits at a time. */
BWI_INLINE uint32_t bwi_crc_step(uint32_t crc) {
  static const uint32_t after[16] BWI_TABLE = {
      0x00000000, 0x1db71064, 0x3b6e20c8, 0x26d930ac, 0x76dc4190, 0x6b6b51f4,
      0x4db26158, 0x5005713c, 0xedb88320, 0xf00f9344, 0xd6d6a3e8, 0xcb61b38c,
      0x9b64c2b0, 0x86d3d2d4, 0xa00ae278, 0xbdbdf21c};
  crc = crc >> 4 ^ BWI_ENTRY(after, crc & 15);
  return crc >> 4 ^ BWI_ENTRY(after, crc & 15);
}

/* Goes on from `crc`, which is neither inverted before nor after. */
BWI_CALLED uint32_t bwi_crc(uint32_t crc, const uint8_t *bytes, size_t len) {
#if BWI_FAST
  /* Eight bytes a step, by tables that are worth making only for a long run. */
  if (len >= 4096) {
    uint32_t after[8][256];
    for (uint32_t byte = 0; byte < 256; byte++) {
      uint32_t entry = byte;
      for (int later = 0; later < 8; later++) after[later][byte] = entry = bwi_crc_step(entry);
    }
    for (; len >= 8; bytes += 8, len -= 8) {
      const uint32_t first = bwi_load32(bytes) ^ crc;
      crc = after[3][bytes[4]] ^ after[2][bytes[5]] ^ after[1][bytes[6]] ^ after[0][bytes[7]] ^
            after[7][first & 255] ^ after[6][first >> 8 & 255] ^ after[5][first >> 16 & 255] ^
            after[4][first >> 24];
    }
  }
#endif
  while (len--) crc = bwi_crc_step(crc ^ *bytes++);
  return crc;
}

/* ---- Hashes ---- */

BWI_INLINE uint64_t bwi_mix64_mask(uint64_t seed) { return bwi_times(seed ^ BWI_GOLDEN, BWI_STEP); }

BWI_INLINE uint64_t bwi_mix64(uint64_t mask, uint64_t key) {
  return bwi_times(bwi_fold(key ^ mask, BWI_GOLDEN), BWI_STEP);
}

BWI_HELPER void bwi_sip_start(uint64_t state[4], uint64_t seed, const uint8_t *secret) {
  static const uint32_t halves[8] BWI_TABLE = {0x70736575, 0x736f6d65, 0x6e646f6d, 0x646f7261,
                                               0x6e657261, 0x6c796765, 0x79746573, 0x74656462};
  for (unsigned at = 0; at < 4; at++) {
    uint64_t word = secret ? bwi_load64(secret + at % 2 * 8) : 0;
    if (at % 2 == 0) word ^= seed;
    state[at] = word ^ (BWI_ENTRY(halves, 2 * at) | BWI_U64(BWI_ENTRY(halves, 2 * at + 1)) << 32);
  }
}

/* A quarter of a round. It turns the sum by 32 bits if `turns`. */
BWI_INLINE void bwi_sip_step(uint64_t *sum, uint64_t *other, int bits, int turns) {
  const uint64_t added = *other, total = *sum + added;
  *sum = turns ? bwi_rotate(total, 32) : total;
  *other = bwi_rotate(added, bits) ^ total;
#if !BWI_FAST && defined(__GNUC__)
  /* A compiler that mingles the steps runs out of a Cortex-M0's registers. */
  __asm__("" : : : "memory");
#endif
}

BWI_HELPER void bwi_sip_round(uint64_t v[4]) {
  bwi_sip_step(&v[2], &v[3], 16, 0);
  bwi_sip_step(&v[0], &v[1], 13, 1);
  bwi_sip_step(&v[2], &v[1], 17, 1);
  bwi_sip_step(&v[0], &v[3], 21, 0);
}

/* The word that starts `left` bytes before a key's end. The last one holds the key's length. */
BWI_INLINE uint64_t bwi_sip_word(const uint8_t *key, size_t left, size_t len, int lower) {
  uint64_t word = 0;
  for (size_t at = left < 8 ? left : 8; at > 0; at--) {
    const unsigned byte = key[at - 1];
    word = word << 8 | (lower && byte - 'A' < 26 ? byte + 32 : byte);
  }
  return left < 8 ? word | BWI_U64(len) << 56 : word;
}

/* If `lower`, A to Z count as a to z. */
BWI_INLINE uint64_t bwi_siphash(const uint64_t start[4], const uint8_t *key, size_t len,
                                int lower) {
  uint64_t v[4] = {start[0], start[1], start[2], start[3]};
  for (size_t left = len;; left -= 8, key += 8) {
    const uint64_t word = left >= 8 && !lower ? bwi_load64(key) : bwi_sip_word(key, left, len, lower);
    v[3] ^= word;
    bwi_sip_round(v);
    v[0] ^= word;
    if (left < 8) break;
  }
  v[2] ^= 0xff;
  bwi_sip_round(v);
  bwi_sip_round(v);
  bwi_sip_round(v);
  return v[0] ^ v[1] ^ v[2] ^ v[3];
}

BWI_CALLED uint64_t bwi_siphash_of(const bloomwire_inline *f, const uint8_t *key, size_t len) {
  return bwi_siphash(f->state, key, len, f->flags & (BWI_IGNORE_CASE | BWI_CASELESS));
}

BWI_INLINE void bwi_set_seed(bloomwire_inline *f, uint64_t seed, const uint8_t *secret) {
  if (BWI_USES(f, MIX64)) {
    f->state[0] = bwi_mix64_mask(seed);
  } else {
    bwi_sip_start(f->state, seed, secret);
  }
}

/* What a header keeps of the secret. */
BWI_INLINE uint32_t bwi_secret_check(const bloomwire_inline *f) {
  static const uint8_t probe[] = "bloomwire-secret";
  return BWI_U32(bwi_siphash_of(f, probe, 16));
}

/* ---- Spellings ---- */

/* Each parser takes the bytes from `text` up to `end`. If they are its spelling, it writes the key
 * to `out`, which has BWI_ROOM bytes, and gives the key's length. Otherwise it gives 0. */

enum { BWI_LONGEST = BWI_FAST ? 64 : 16, BWI_ROOM = BWI_LONGEST + 4 };

BWI_INLINE unsigned bwi_is_sign(unsigned letter) { return ((letter - '+') & ~2u) == 0; }

/* A hex digit's value, or 256. */
BWI_HELPER unsigned bwi_digit(unsigned letter) {
  if (letter - '0' < 10) return letter - '0';
  letter = (letter | 32) - 'a';
  return letter < 6 ? letter + 10 : 256;
}

/* An even number of bytes, less one `-` before each pair of digits that has a bit in `dashes`. It
 * may give more than BWI_LONGEST, having written only a part. */
BWI_INLINE size_t bwi_parse_hex(const uint8_t *text, const uint8_t *end, uint8_t *out,
                                unsigned dashes) {
  size_t len = 0;
  for (; text != end; text += 2, dashes >>= 1) {
    if (dashes & 1 && *text++ != '-') return 0;
    const unsigned byte = bwi_digit(text[0]) << 4 | bwi_digit(text[1]);
    if (byte > 255) return 0;
    out[len++ % BWI_LONGEST] = BWI_AS(uint8_t, byte);
  }
  return len;
}

/* If `loose`, it takes a plus sign and leading zeros too. */
BWI_HELPER size_t bwi_parse_decimal(const uint8_t *text, const uint8_t *end, uint8_t *out,
                                    int loose) {
  const int sign = *text == '-' ? -1 : 1;
  const uint8_t *const first = text + (sign < 0 || (loose && *text == '+'));
  if (first == end || (!loose && *first == '0' && text + 1 != end)) return 0;

#if BWI_FAST
  if (sign > 0 && end - first < 20) {
    uint64_t number = 0;
    for (text = first; text != end && *text >= '0' && *text <= '9'; text++) {
      number = number * 10 + (*text & 15);
    }
    bwi_store64(out, number);
    return text == end ? 8 : 0;
  }
#endif

  /* The number grows in 17 bytes of two's complement, of which the last is only its sign. */
  for (text = first; text != end; text++) {
    int carry = *text - '0';
    if (BWI_AS(unsigned, carry) > 9) return 0;
    carry *= sign;
    for (unsigned at = 0; at < 17; at++) {
      if (text != first) carry += out[at] * 10;
      out[at] = BWI_AS(uint8_t, carry);
      carry = (carry - out[at]) / 256;
    }
    if (BWI_AS(uint8_t, out[16] + 1) > 1) return 0;
  }
  size_t len = 8;
  for (unsigned at = 8; at < 16; at++) {
    if (out[at] != out[16]) len = 16;
  }
  /* A negative number needs its top bit. */
  if (out[7] < (out[16] & 128)) len = 16;
  return out[15] < (out[16] & 128) ? 0 : len;
}

BWI_HELPER size_t bwi_parse_address(const uint8_t *text, const uint8_t *end, uint8_t *out) {
  /* `gap` is where `::` stands, and `octets` counts the parts of an IPv4 address. */
  uint8_t *to = out, *gap = BWI_NULL;
  unsigned octets = 0;
  if (*text == ':' && (++text == end || *text != ':')) return 0;
  for (;;) {
    const uint8_t *const first = text;
    unsigned hex = 0, decimal = 0, digit;
    for (; text != end && (digit = bwi_digit(*text)) < 16; text++) {
      if (text - first == 4) return 0;
      hex = hex << 4 | digit;
      decimal = digit > 9 || (text != first && !decimal) ? 256 : decimal * 10 + digit;
    }
    const int is_empty = text == first, next = text == end ? -1 : *text++;
    if (to > out + 15) return 0;
    if (octets || next == '.') {
      if (is_empty || decimal > 255 || next != (++octets == 4 ? -1 : '.')) return 0;
      *to++ = BWI_AS(uint8_t, decimal);
    } else if (is_empty) {
      if (gap || next != ':') return 0;
      gap = to;
      if (text == end) break;
    } else {
      if (next != ':' && next >= 0) return 0;
      *to++ = BWI_AS(uint8_t, hex >> 8);
      *to++ = BWI_AS(uint8_t, hex);
    }
    if (next < 0) break;
  }
  if (!gap) return to == out + (to == out + octets ? 4 : 16) ? BWI_AS(size_t, to - out) : 0;
  if (to == out + 16) return 0;
  for (uint8_t *at = out + 16; at != gap;) *--at = to == gap ? 0 : *--to;
  return 16;
}

/* Whether the bytes are those of an IPv6 address that stands for an IPv4 address. */
BWI_INLINE int bwi_is_mapped(const uint8_t *key, size_t len) {
  if (len != 16) return 0;
  for (unsigned at = 0; at < 12; at++) {
    if (key[at] != (at < 10 ? 0 : 255)) return 0;
  }
  return 1;
}

BWI_INLINE int bwi_takes_hex(const bloomwire_inline *f) {
  return f->key_type == BLOOMWIRE_KEY_TYPE_HEX && !f->key_length;
}

/* Takes one step of the format's table of spellings, if one applies, and moves `key` and `len` to
 * its result. */
BWI_INLINE int bwi_step(const bloomwire_inline *f, const uint8_t **key, size_t *len, uint8_t *out) {
  const uint8_t *const text = *key;
  size_t parsed = 0;
  if (*len == 0) return 0;
  const uint8_t *const end = text + *len;
  const int is_uuid = *len == 36 && text[8] == '-';
  if (is_uuid || (bwi_takes_hex(f) && *len % 2 == 0)) {
    const int skips = !is_uuid && ((text[0] == '0' && (text[1] | 32) == 'x') ||
                                   (text[0] == '\\' && text[1] == 'x'));
    if (skips && *len == 2) {
      *len = 0;
      return 1;
    }
    parsed = bwi_parse_hex(text + 2 * skips, end, out, is_uuid ? 0x550 : 0);
  }
  if (!parsed) parsed = bwi_parse_decimal(text, end, out, f->key_type == BLOOMWIRE_KEY_TYPE_INT);
  if (!parsed) parsed = bwi_parse_address(text, end, out);
  if (!parsed && !bwi_is_mapped(text, *len)) return 0;
  for (unsigned at = 0; !parsed && at < 4; at++) out[at] = text[12 + at];
  *key = out;
  *len = parsed ? parsed : 4;
  return 1;
}

/* How many letters from `a` on may be in a spelling. The lower case of a prefix's \ is the 28th. */
enum { BWI_HEX_LETTERS = 6, BWI_PREFIX_LETTERS = 28 };

/* The scores of bwi_score. Three dots, seven colons or two colons in a row make an address. */
enum { BWI_DECIMAL = 0, BWI_PLAIN = 1, BWI_COLON = 4, BWI_DOT = 10, BWI_SPELLED = 28 };

/* Stands in for the parsers, in a fifth of their flash. Every key to which a step applies scores
 * BWI_DECIMAL or at least BWI_SPELLED, and few others do. The key is not empty. */
BWI_HELPER uint32_t bwi_score(const bloomwire_inline *f, const uint8_t *key, size_t len) {
  const unsigned letters = bwi_takes_hex(f) ? BWI_PREFIX_LETTERS : BWI_HEX_LETTERS;
  uint32_t score = BWI_SPELLED;
  if (letters == BWI_HEX_LETTERS && len != 36) {
    /* Only under key type int may a decimal have a leading zero. */
    score = !((*key ^ '0') | f->key_type) && len > 1;
  }
  for (size_t at = bwi_is_sign(*key); at < len; at++) {
    const unsigned byte = key[at];
    if (byte - '0' > 9) {
      if (byte == ':') {
        score += at && key[at - 1] == ':' ? BWI_SPELLED : BWI_COLON;
      } else if (byte == '.') {
        score += BWI_DOT;
      } else if ((byte | 32) - 'a' < letters || byte == '-') {
        score |= BWI_PLAIN;
      } else {
        const int may_be_mapped = len == 16 && bwi_load32(key + 8) == 0xffff0000;
        return may_be_mapped ? BWI_SPELLED : BWI_PLAIN;
      }
    }
    /* An address has a dot or a colon among its first five bytes. */
    if (score == BWI_PLAIN && at > 3) break;
  }
  return score;
}

/* Whether 8 bytes are digits, after an optional sign. */
BWI_INLINE int bwi_is_ambiguous(const uint8_t *key) {
  for (unsigned at = bwi_is_sign(*key); at < 8; at++) {
    if (key[at] < '0' || key[at] > '9') return 0;
  }
  return 1;
}

/* Whether some spelling has this byte: a hex digit, or one of + - . : X \ x */
BWI_INLINE int bwi_is_letter(unsigned byte) {
  const uint32_t letters = byte < 64 ? 0x07ff6800 : byte < 96 ? 0x1100007e : 0x0100007e;
  return byte - 32 < 96 && letters >> byte % 32 & 1;
}

/* A quick test, which is false only for a key that is no spelling. */
BWI_INLINE int bwi_may_be_spelling(const uint8_t *key, size_t len) {
  if (len > 0 && bwi_is_letter(key[0]) && bwi_is_letter(key[len - 1])) return 1;
  return bwi_is_mapped(key, len);
}

/* The same for an integer's bytes. It is true of 1 in 37 million. */
BWI_INLINE int bwi_may_be_spelling_u64(uint64_t key) {
  if (BWI_FAST && BWI_LIKELY(~(key | key >> 1) & 0x2020202020202020ULL)) return 0;
  for (int left = 8; left > 0; left--, key >>= 8) {
    if (!bwi_is_letter(BWI_AS(uint8_t, key))) return 0;
  }
  return 1;
}

/* ---- From a key to a digest ---- */

/* Whether a key becomes what it spells: the flag says so, and there is no text rule. */
BWI_INLINE int bwi_joins(const bloomwire_inline *f) {
  return (f->flags & (BWI_SPELLINGS | BWI_TEXT_FLAGS)) == BWI_SPELLINGS && !f->prefix;
}

/* Whether a text rule keeps an integer and its text apart, though the flag is set. */
BWI_INLINE int bwi_refuses_integers(const bloomwire_inline *f) {
  return f->flags & BWI_SPELLINGS && !bwi_joins(f);
}

/* Whether 8 digits would be hashed as an integer's bytes. */
BWI_INLINE int bwi_refuses_digits(const bloomwire_inline *f) {
  return !(f->flags & BWI_SPELLINGS) && f->key_type == BLOOMWIRE_KEY_TYPE_INT;
}

BWI_INLINE int bwi_fits(const bloomwire_inline *f, size_t len) {
  return !f->key_length || len == f->key_length;
}

/* Applies the text rules, and hashes what they leave with SipHash. */
BWI_INLINE int bwi_digest_text(const bloomwire_inline *f, const uint8_t *key, size_t len,
                               uint64_t *digest) {
  if (f->flags & (BWI_NFC | BWI_CASELESS)) {
    /* Only ASCII needs no tables. A mark beyond the prefix can change a letter within it. */
    for (size_t at = 0; at < len; at++) {
      if (key[at] > 127) return BLOOMWIRE_ERROR_NO_UNICODE;
    }
  }
  if (f->prefix && len > f->prefix) len = f->prefix;
  *digest = bwi_siphash_of(f, key, len);
  return BLOOMWIRE_OK;
}

/* Moves `key` and `len` to what they spell, in `rooms`, and applies the length rule. */
BWI_INLINE int bwi_respell(const bloomwire_inline *f, const uint8_t **key, size_t *len,
                           uint8_t rooms[2 * BWI_ROOM]) {
  int fits = bwi_fits(f, *len);
  if (!fits && f->key_type == BLOOMWIRE_KEY_TYPE_HEX) return BLOOMWIRE_ERROR_KEY_LENGTH;
  for (unsigned at = 0; bwi_step(f, key, len, rooms + at); at ^= BWI_ROOM) {
    if (*len > BWI_LONGEST) return BLOOMWIRE_ERROR_KEY_LENGTH;
    fits |= *len == f->key_length;
  }
  return fits ? BLOOMWIRE_OK : BLOOMWIRE_ERROR_KEY_LENGTH;
}

/* Without the parsers: an error if bwi_digest may have hashed the wrong spelling. */
BWI_INLINE int bwi_check_unparsed(const bloomwire_inline *f, const uint8_t *key, size_t len) {
  if (!BWI_SCORES || !len) return BLOOMWIRE_OK;
  const uint32_t score = bwi_score(f, key, len);
  if (score != BWI_DECIMAL && score < BWI_SPELLED) return BLOOMWIRE_OK;
  if (bwi_joins(f)) return BLOOMWIRE_ERROR_NO_SPELLINGS;
  const int is_ambiguous = score == BWI_DECIMAL && len == 8 && bwi_refuses_digits(f);
  return is_ambiguous ? BLOOMWIRE_ERROR_AMBIGUOUS_KEY : BLOOMWIRE_OK;
}

/* The digest of bytes, for an open filter. */
BWI_INLINE int bwi_digest(const bloomwire_inline *f, const uint8_t *key, size_t len,
                          uint64_t *digest) {
  uint8_t rooms[2 * BWI_ROOM];
  if (!key && len) return BLOOMWIRE_ERROR_INVALID_ARGUMENT;
  if (BLOOMWIRE_INLINE_SPELLINGS && !BWI_USES(f, MIX64) && bwi_joins(f)) {
    const int status = bwi_respell(f, &key, &len, rooms);
    if (status) return status;
  } else if (!bwi_fits(f, len)) {
    return BLOOMWIRE_ERROR_KEY_LENGTH;
  } else if ((BWI_USES(f, MIX64) || (!BWI_SCORES && bwi_refuses_digits(f))) && len == 8 &&
             bwi_is_ambiguous(key)) {
    return BLOOMWIRE_ERROR_AMBIGUOUS_KEY;
  }
  if (!BWI_USES(f, MIX64)) return bwi_digest_text(f, key, len, digest);
  *digest = bwi_mix64(f->state[0], bwi_load64(key));
  return BLOOMWIRE_OK;
}

/* The digest of an integer, for an open filter. A small CPU links no parser for it. */
BWI_INLINE int bwi_digest_u64(const bloomwire_inline *f, uint64_t key, uint64_t *digest) {
  uint8_t bytes[8];
  if (BWI_USES(f, MIX64)) {
    *digest = bwi_mix64(f->state[0], key);
    return BLOOMWIRE_OK;
  }
  bwi_store(bytes, 8, key);
  if (bwi_refuses_integers(f)) return BLOOMWIRE_ERROR_INTEGER_AS_TEXT;
  if (bwi_joins(f) && bwi_may_be_spelling_u64(key)) {
    if (BWI_FAST && BLOOMWIRE_INLINE_SPELLINGS) return bwi_digest(f, bytes, 8, digest);
    return BLOOMWIRE_ERROR_NO_SPELLINGS;
  }
  return bwi_fits(f, 8) ? bwi_digest_text(f, bytes, 8, digest) : BLOOMWIRE_ERROR_KEY_LENGTH;
}

/* ---- One line of a blocked filter ---- */

static const uint32_t bwi_salts[16] BWI_TABLE = {
    0xe220a839, 0x6e789e6b, 0x06c45d19, 0xf88bb8a9, 0x1b39896b, 0x53cb9f0d, 0x2c829abf, 0xc584133b,
    0x3ee57891, 0xf3b8488d, 0x657eecdd, 0xc2d326e1, 0x8621a03f, 0x8e1f7555, 0xb54e0f17, 0x84bb3f97};

/* The offset of a digest's line, among fewer than 2^32. */
BWI_INLINE bwi_offset bwi_line_at(uint64_t digest, bwi_offset lines) {
#if BWI_FAST
  return bwi_high(digest, lines) * 64;
#else
  uint64_t product = bwi_multiply32(BWI_U32(digest >> 32), lines);
  /* The digest's low half adds less than `lines`, which seldom carries. */
  if (BWI_U32(product) > ~lines) product += bwi_multiply32(BWI_U32(digest), lines) >> 32;
  return BWI_U32(product >> 32) * 64;
#endif
}

/* Whether `line` has a digest's bits. If `to` is the same line, they are then set in it. */
BWI_INLINE int bwi_probe_bytes(const uint8_t *line, uint8_t *to, uint32_t low, unsigned hashes) {
  const unsigned shift = 25 + hashes / 8, lane_bytes = 16u >> hashes / 8;
  const uint32_t *salt = bwi_salts, *const end = salt + hashes;
  unsigned all = 1;
  do {
    const unsigned bit = BWI_AS(unsigned, low * BWI_ENTRY(salt, 0) >> shift);
    const unsigned found = BWI_AS(unsigned, line[bit / 8]) >> bit % 8 & 1;
    if (BWI_FAST || to) {
      /* An early answer would cost a large CPU more in mispredictions than it saves. */
      all &= found;
    } else if (!found) {
      return 0;
    }
    if (to) {
      bwi_set_bit(to, bit);
      to += lane_bytes;
    }
    line += lane_bytes;
  } while (++salt != end);
  return BWI_AS(int, all);
}

/* The usual query, in few enough registers for a Cortex-M0. */
BWI_HELPER int bwi_query8(const uint8_t *line, uint32_t low) {
  const uint32_t *salt = bwi_salts;
  int all = 1;
  do {
    const uint32_t first = low * BWI_ENTRY(salt, 0), second = low * BWI_ENTRY(salt, 1);
    all &= line[first >> 29] >> (first << 3 >> 29);
    all &= line[8 + (second >> 29)] >> (second << 3 >> 29);
    line += 16;
    salt += 2;
  } while (all && salt != bwi_salts + 8);
  return all;
}

/* bwi_probe8 and bwi_probe16 do the same for 8 and 16 hashes. */
#if defined(BWI_AVX512)

/* GCC 12 warns of the unmasked forms of these intrinsics. A full mask compiles to the same. */
BWI_INLINE int bwi_probe8(const uint8_t *line, uint8_t *to, uint32_t low) {
  const uint32_t *const s = bwi_salts;
  const __m512i salts = _mm512_set_epi64(s[7], s[6], s[5], s[4], s[3], s[2], s[1], s[0]);
  const __m512i products = _mm512_maskz_mul_epu32(0xff, _mm512_set1_epi32(BWI_AS(int, low)), salts);
  /* A rotation uses only the low six bits of its count. */
  const __m512i places = _mm512_maskz_srli_epi64(0xff, products, 26), one = _mm512_set1_epi64(1);
  const __m512i mask = _mm512_maskz_rolv_epi64(0xff, one, places), old = _mm512_loadu_si512(line);
  if (to) _mm512_storeu_si512(to, _mm512_or_si512(old, mask));
  return _mm512_testn_epi64_mask(mask, old) == 0;
}

BWI_INLINE int bwi_probe16(const uint8_t *line, uint8_t *to, uint32_t low) {
  const __m512i products =
      _mm512_mullo_epi32(_mm512_set1_epi32(BWI_AS(int, low)), _mm512_loadu_si512(bwi_salts));
  const __m512i places = _mm512_maskz_srli_epi32(0xffff, products, 27);
  const __m512i mask = _mm512_maskz_sllv_epi32(0xffff, _mm512_set1_epi32(1), places);
  const __m512i old = _mm512_loadu_si512(line);
  if (to) _mm512_storeu_si512(to, _mm512_or_si512(old, mask));
  return _mm512_testn_epi32_mask(mask, old) == 0;
}

#elif defined(BWI_AVX2)

BWI_INLINE __m256i bwi_load256(const void *at) {
  return _mm256_loadu_si256(BWI_AS(const __m256i *, at));
}

BWI_INLINE void bwi_store256(void *at, __m256i value) {
  _mm256_storeu_si256(BWI_AS(__m256i *, at), value);
}

BWI_INLINE int bwi_probe_mask(const uint8_t *line, uint8_t *to, __m256i front, __m256i back) {
  const __m256i first = bwi_load256(line), second = bwi_load256(line + 32);
  const __m256i missing =
      _mm256_or_si256(_mm256_andnot_si256(first, front), _mm256_andnot_si256(second, back));
  if (to) {
    bwi_store256(to, _mm256_or_si256(first, front));
    bwi_store256(to + 32, _mm256_or_si256(second, back));
  }
  return _mm256_testz_si256(missing, missing) != 0;
}

BWI_INLINE int bwi_probe8(const uint8_t *line, uint8_t *to, uint32_t low) {
  /* This is the order in which a shuffle of the line's two halves gives its lanes. */
#define BWI_PAIR(i) BWI_AS(long long, bwi_salts[i] | BWI_U64(bwi_salts[(i) + 1]) << 32)
  const __m256i salts = _mm256_set_epi64x(BWI_PAIR(6), BWI_PAIR(2), BWI_PAIR(4), BWI_PAIR(0));
  const __m256i products = _mm256_mullo_epi32(_mm256_set1_epi32(BWI_AS(int, low)), salts);
  const __m256i places = _mm256_srli_epi32(products, 26);
  if (to) {
    const __m256i one = _mm256_set1_epi64x(1), zero = _mm256_setzero_si256();
    return bwi_probe_mask(line, to, _mm256_sllv_epi64(one, _mm256_unpacklo_epi32(places, zero)),
                          _mm256_sllv_epi64(one, _mm256_unpackhi_epi32(places, zero)));
  }
  /* Each product's sign picks half of its lane, so that one vector is left to shift, and not two. */
  const __m256 front = _mm256_castsi256_ps(bwi_load256(line));
  const __m256 back = _mm256_castsi256_ps(bwi_load256(line + 32));
  const __m256 halves = _mm256_blendv_ps(_mm256_shuffle_ps(front, back, 0x88),
                                         _mm256_shuffle_ps(front, back, 0xdd),
                                         _mm256_castsi256_ps(products));
  const __m256i to_top = _mm256_andnot_si256(places, _mm256_set1_epi32(31));
  const __m256i found = _mm256_sllv_epi32(_mm256_castps_si256(halves), to_top);
  return _mm256_movemask_ps(_mm256_castsi256_ps(found)) == 255;
}

BWI_INLINE __m256i bwi_half_mask(const uint32_t *salts, uint32_t low) {
  const __m256i products = _mm256_mullo_epi32(_mm256_set1_epi32(BWI_AS(int, low)), bwi_load256(salts));
  return _mm256_sllv_epi32(_mm256_set1_epi32(1), _mm256_srli_epi32(products, 27));
}

BWI_INLINE int bwi_probe16(const uint8_t *line, uint8_t *to, uint32_t low) {
  return bwi_probe_mask(line, to, bwi_half_mask(bwi_salts, low), bwi_half_mask(bwi_salts + 8, low));
}

#elif defined(BWI_NEON)

/* The bits of `mask` that the line's 16 bytes from `at` on lacked. */
BWI_INLINE uint8x16_t bwi_probe_quarter(const uint8_t *line, uint8_t *to, int at, uint8x16_t mask) {
  const uint8x16_t old = vld1q_u8(line + at);
  if (to) vst1q_u8(to + at, vorrq_u8(old, mask));
  return vbicq_u8(mask, old);
}

BWI_INLINE int bwi_probe_mask(const uint8_t *line, uint8_t *to, uint8x16_t a, uint8x16_t b,
                              uint8x16_t c, uint8x16_t d) {
  const uint8x16_t missing =
      vorrq_u8(vorrq_u8(bwi_probe_quarter(line, to, 0, a), bwi_probe_quarter(line, to, 16, b)),
               vorrq_u8(bwi_probe_quarter(line, to, 32, c), bwi_probe_quarter(line, to, 48, d)));
  return vmaxvq_u32(vreinterpretq_u32_u8(missing)) == 0;
}

BWI_INLINE uint8x16_t bwi_two_bits(uint32x2_t places) {
  return vreinterpretq_u8_u64(vshlq_u64(vdupq_n_u64(1), vreinterpretq_s64_u64(vmovl_u32(places))));
}

BWI_INLINE int bwi_probe8(const uint8_t *line, uint8_t *to, uint32_t low) {
  const uint32x4_t front = vshrq_n_u32(vmulq_n_u32(vld1q_u32(bwi_salts), low), 26);
  const uint32x4_t back = vshrq_n_u32(vmulq_n_u32(vld1q_u32(bwi_salts + 4), low), 26);
  return bwi_probe_mask(line, to, bwi_two_bits(vget_low_u32(front)),
                        bwi_two_bits(vget_high_u32(front)), bwi_two_bits(vget_low_u32(back)),
                        bwi_two_bits(vget_high_u32(back)));
}

BWI_INLINE uint8x16_t bwi_four_bits(int lane, uint32_t low) {
  const uint32x4_t places = vshrq_n_u32(vmulq_n_u32(vld1q_u32(bwi_salts + lane), low), 27);
  return vreinterpretq_u8_u32(vshlq_u32(vdupq_n_u32(1), vreinterpretq_s32_u32(places)));
}

BWI_INLINE int bwi_probe16(const uint8_t *line, uint8_t *to, uint32_t low) {
  return bwi_probe_mask(line, to, bwi_four_bits(0, low), bwi_four_bits(4, low),
                        bwi_four_bits(8, low), bwi_four_bits(12, low));
}

#else

/* A whole lane at a time. */
BWI_INLINE uint64_t bwi_probe_word(const uint8_t *line, uint8_t *to, uint32_t low, unsigned lane) {
  const unsigned bit = BWI_AS(unsigned, low * BWI_ENTRY(bwi_salts, lane) >> 26);
  const uint64_t old = bwi_load64(line + 8 * lane);
  if (to) bwi_set_bit(to + 8 * lane, bit);
  return old >> bit;
}

BWI_INLINE int bwi_probe8(const uint8_t *line, uint8_t *to, uint32_t low) {
  return BWI_AS(int, bwi_probe_word(line, to, low, 0) & bwi_probe_word(line, to, low, 1) &
                         bwi_probe_word(line, to, low, 2) & bwi_probe_word(line, to, low, 3) &
                         bwi_probe_word(line, to, low, 4) & bwi_probe_word(line, to, low, 5) &
                         bwi_probe_word(line, to, low, 6) & bwi_probe_word(line, to, low, 7) & 1);
}

BWI_INLINE int bwi_probe16(const uint8_t *line, uint8_t *to, uint32_t low) {
  return bwi_probe_bytes(line, to, low, 16);
}

#endif

BWI_INLINE int bwi_probe_line(const uint8_t *line, uint8_t *to, uint32_t low, unsigned hashes) {
  if (!BWI_FAST) {
    return hashes == 8 && !to ? bwi_query8(line, low) : bwi_probe_bytes(line, to, low, hashes);
  }
  if (hashes == 8) return bwi_probe8(line, to, low);
  return hashes == 16 ? bwi_probe16(line, to, low) : bwi_probe_bytes(line, to, low, 4);
}

/* ---- Classic, blocked and window filters ---- */

/* `len` bytes from `at` past the start, in place or in `buffer`. NULL if they could not be read. */
BWI_HELPER const uint8_t *bwi_fetch(const bloomwire_inline *f, bwi_offset at, uint8_t *buffer,
                                    size_t len) {
  at += f->start;
  if (!f->read) return f->bytes + at;
  return f->read(f->context, at, buffer, len) == 0 ? buffer : BWI_NULL;
}

/* These answer a query, and insert too if `to` is the payload. */

BWI_INLINE int bwi_probe_blocked(const bloomwire_inline *f, uint8_t *to, uint64_t digest) {
  uint8_t buffer[64];
  const bwi_offset at = bwi_line_at(digest, f->size / 64);
  const uint8_t *const line = bwi_fetch(f, at, buffer, 64);
  if (!line) return BLOOMWIRE_ERROR_IO;
  return bwi_probe_line(line, to ? to + at : to, BWI_U32(digest), f->hashes);
}

/* For the array of bits that starts `array` bytes into the payload. */
BWI_INLINE int bwi_probe_classic(const bloomwire_inline *f, uint8_t *to, bwi_offset array,
                                 uint64_t digest) {
  int answer = BLOOMWIRE_MAYBE;
  digest |= 1;
  for (unsigned left = f->hashes; left > 0 && (answer || to); left--) {
    const uint64_t cell = bwi_high(digest, f->cells);
    const bwi_offset at = array + BWI_AS(bwi_offset, cell / 8);
    const unsigned bit = BWI_AS(unsigned, cell % 8);
    uint8_t buffer;
    const uint8_t *const byte = bwi_fetch(f, at, &buffer, 1);
    if (!byte) return BLOOMWIRE_ERROR_IO;
    if (!(*byte >> bit & 1)) answer = BLOOMWIRE_ABSENT;
    if (to) bwi_set_bit(to + at, bit);
    digest = bwi_times(digest, BWI_STEP);
  }
  return answer;
}

/* The bytes of an array of bits. */
BWI_INLINE uint64_t bwi_array_bytes(uint64_t cells) { return (cells + 63) / 64 * 8; }

/* A window's record comes before its generations. It holds the current one, and its count. */
enum { BWI_RECORD = 64, BWI_AT_COUNT = 8 };

BWI_INLINE bwi_offset bwi_generation_at(const bloomwire_inline *f, unsigned generation) {
  return BWI_RECORD + generation * BWI_AS(bwi_offset, bwi_array_bytes(f->cells));
}

/* Asks a classic filter's one array, or each generation of a window. */
BWI_INLINE int bwi_query_arrays(const bloomwire_inline *f, uint64_t digest) {
  unsigned generation = 0;
  int answer;
  do {
    const bwi_offset array = BWI_IS(f, WINDOW) ? bwi_generation_at(f, generation) : 0;
    answer = bwi_probe_classic(f, BWI_NULL, array, digest);
  } while (BWI_IS(f, WINDOW) && answer == BLOOMWIRE_ABSENT && ++generation < f->generations);
  return answer;
}

BWI_INLINE int bwi_check_window(const bloomwire_inline *f, uint64_t capacity) {
  uint8_t buffer[BWI_RECORD];
  const uint8_t *const record = bwi_fetch(f, 0, buffer, BWI_RECORD);
  if (!record) return BLOOMWIRE_ERROR_IO;
  int fits = capacity && record[0] < f->generations && bwi_load64(record + BWI_AT_COUNT) <= capacity;
  for (unsigned at = 1; at < BWI_RECORD; at++) {
    if (record[at] && at / 8 != BWI_AT_COUNT / 8) fits = 0;
  }
  return fits ? BLOOMWIRE_OK : BLOOMWIRE_ERROR_MALFORMED;
}

/* The length of the payload that goes with a filter's cells, hashes and generations, or 0 if they
 * do not suit its kind. */
BWI_INLINE uint64_t bwi_payload_bytes(const bloomwire_inline *f) {
  const uint64_t cells = f->cells;
  const unsigned hashes = f->hashes;
  if (BWI_IS(f, WINDOW) ? f->generations < 2 || !cells : f->generations) return 0;
  if (BWI_IS(f, BLOCKED)) {
    const int suits = hashes == 4 || hashes == 8 || hashes == 16;
    return suits && cells % 512 == 0 && (!BWI_FAST || cells >> 41 == 0) ? cells / 8 : 0;
  }
  if (hashes - 1 >= 64) return 0;
  const uint64_t array = bwi_array_bytes(cells);
  return BWI_IS(f, WINDOW) ? BWI_RECORD + bwi_times(array, f->generations) : array;
}

BWI_INLINE int bwi_is_sized(const bloomwire_inline *f) {
  if (BWI_IS(f, STATIC)) return !f->generations && f->cells == BWI_U64(f->size) * 8;
  return f->size == bwi_payload_bytes(f);
}

/* ---- Static filters ---- */

/* A shard: `slots` slots from `first` on. */
typedef struct bwi_shard {
  bwi_offset first;
  uint32_t slots, seed;
} bwi_shard;

BWI_HELPER int bwi_read_shard(const bloomwire_inline *f, const bwi_part *part, uint32_t index,
                              bwi_shard *shard) {
  uint8_t buffer[12];
  const uint8_t *const entry = bwi_fetch(f, part->table + BWI_AS(bwi_offset, index) * 6, buffer, 12);
  if (!entry) return BLOOMWIRE_ERROR_IO;
  /* A small CPU counts slots in 32 bits. */
  if (!BWI_FAST && entry[5] | entry[11]) return BLOOMWIRE_ERROR_MALFORMED;
  const bwi_offset first = BWI_AS(bwi_offset, bwi_load32(entry + 1) | BWI_U64(entry[5]) << 32);
  const bwi_offset end = BWI_AS(bwi_offset, bwi_load32(entry + 7) | BWI_U64(entry[11]) << 32);
  const bwi_offset blocks = (end + 63) / 64;
  shard->seed = entry[0];
  shard->first = first;
  shard->slots = BWI_U32(end - first);
  if (end < first || end + 63 < end || shard->slots != end - first || shard->slots - 1 < 63 ||
      blocks > part->blocks || (index == 0 && first) ||
      (index + 1 == part->shards && blocks != part->blocks)) {
    return BLOOMWIRE_ERROR_MALFORMED;
  }
  return BLOOMWIRE_OK;
}

BWI_INLINE uint32_t bwi_scale(uint64_t fraction, uint32_t range) {
  return BWI_U32(bwi_multiply32(BWI_U32(fraction >> 32), range) >> 32);
}

/* The low bit says whether an odd number of bits is set. */
BWI_INLINE uint32_t bwi_parity(uint32_t word) {
  for (unsigned span = 16; span > 0; span /= 2) word ^= word >> span;
  return word;
}

BWI_HELPER int bwi_probe_part(const bloomwire_inline *f, const bwi_part *part, uint64_t h) {
  bwi_shard shard;
  const int status = bwi_read_shard(f, part, bwi_scale(h, part->shards), &shard);
  if (status || !shard.slots) return status;

  h += bwi_times(shard.seed + part->salt, BWI_GOLDEN);
  h = bwi_times(h ^ h >> 30, 0xbf58476d1ce4e5b9ULL);
  h = bwi_times(h ^ h >> 27, 0x94d049bb133111ebULL);
  h ^= h >> 31;
  uint32_t place = bwi_scale(h, shard.slots);
  place = place < 32 ? 0 : place - 32;
  const bwi_offset slot = shard.first + (place < shard.slots - 64 ? place : shard.slots - 64);

  const uint32_t block = BWI_U32(slot / 64);
  bwi_offset width = part->columns, at = block * width;
  if (block >= part->narrow) {
    at += block - part->narrow;
    width++;
  }
  at = part->words + 8 * at + slot % 64 / 32 * 4;

  /* The key's 64 coefficients, moved up to its slot, lie over three 32-bit halves of a column's
   * words in this block and the next. */
  const uint64_t coefficients = bwi_swap(bwi_times(h, BWI_STEP)) | 1;
  for (bwi_offset left = width; left > 0; left--, at += 8, h >>= 1) {
    uint64_t rest = coefficients;
    uint32_t met = 0, carried = 0;
    /* A half that no coefficient meets may lie past the end. */
    for (bwi_offset half = at; rest || carried; rest >>= 32) {
      uint8_t buffer[4];
      const uint8_t *const bits = bwi_fetch(f, half, buffer, 4);
      if (!bits) return BLOOMWIRE_ERROR_IO;
      met ^= bwi_load32(bits) & (BWI_U32(rest) << slot % 32 | carried);
      carried = slot % 32 ? BWI_U32(rest) >> (32 - slot % 32) : 0;
      half += half % 8 ? 8 * width - 4 : 4;
    }
    if ((bwi_parity(met) ^ h) & 1) return BLOOMWIRE_ABSENT;
  }
  return BLOOMWIRE_MAYBE;
}

/* Parts 0 and 1 are the base. Parts 2 and 3 are an amendment, which reverses the base's answer for
 * the keys that it passes. */
BWI_INLINE int bwi_query_static(const bloomwire_inline *f, uint64_t digest) {
  int answer = BLOOMWIRE_ABSENT;
  for (unsigned number = 0; number < f->part_count; number++) {
    const int passes = bwi_probe_part(f, f->parts + number, digest);
    if (passes < 0) return passes;
    /* The first part of a pair is taken at its word until the second refuses the key. */
    answer ^= passes ^ BWI_AS(int, number % 2);
    if (!passes) number |= 1;
  }
  return answer;
}

/* Takes in a static filter's records, and checks its tables. */
BWI_INLINE int bwi_read_parts(bloomwire_inline *f) {
  bwi_part *part = f->parts;
  f->part_count = 0;
  /* After a third or a fourth part, the payload ends with 24 bytes that no query needs. */
  for (bwi_offset at = 0; f->size - at != (f->part_count + 1u) / 4 * 24; part++) {
    uint8_t buffer[16];
    if (f->part_count == 4 || f->size - at < 16) return BLOOMWIRE_ERROR_MALFORMED;
    const uint8_t *const record = bwi_fetch(f, at, buffer, 16);
    if (!record) return BLOOMWIRE_ERROR_IO;
    part->salt = 256u * f->part_count++ + 1;
    part->table = at += 16;
    /* The first four fields lie as in the record. */
    for (unsigned i = 0; i < 16; i += 4) {
      void *const field = BWI_AS(uint8_t *, BWI_AS(void *, part)) + i;
      *BWI_AS(uint32_t *, field) = bwi_load32(record + i);
    }
    if (part->narrow > part->blocks || part->columns > 63) return BLOOMWIRE_ERROR_MALFORMED;
    /* These are counts of 8-byte words. The table's is ceil(6 (shards + 1) / 8). */
    const uint64_t all = bwi_multiply32(part->blocks, part->columns + 1);
    const bwi_offset entries = BWI_AS(bwi_offset, part->shards) + 1, table = entries - entries / 4;
    const bwi_offset words = BWI_AS(bwi_offset, all) - part->narrow, room = (f->size - at) / 8;
    if (entries < 2 || all != BWI_AS(bwi_offset, all) || table > room || words > room - table) {
      return BLOOMWIRE_ERROR_MALFORMED;
    }
    part->words = at + 8 * table;
    at = part->words + 8 * words;
    for (uint32_t index = 0; index < part->shards; index++) {
      bwi_shard shard;
      const int status = bwi_read_shard(f, part, index, &shard);
      if (status) return status;
    }
  }
  return f->hashes == f->parts[0].columns + 1 ? BLOOMWIRE_OK : BLOOMWIRE_ERROR_MALFORMED;
}

/* ---- Opening ---- */

BWI_INLINE void bwi_close(bloomwire_inline *f) {
  f->is_open = 0;
  f->writable = BWI_NULL;
  if (BWI_FAST) f->lines_to_read = f->lines_to_write = 0;
}

BWI_INLINE int bwi_check_names(const bloomwire_inline *f) {
  if (!(BWI_READS(BLOCKED) && f->kind == BLOOMWIRE_KIND_BLOCKED) &&
      !(BWI_READS(STATIC) && f->kind == BLOOMWIRE_KIND_STATIC) &&
      !(BWI_READS(WINDOW) && f->kind == BLOOMWIRE_KIND_WINDOW) &&
      !(BWI_READS(CLASSIC) && f->kind == BLOOMWIRE_KIND_CLASSIC)) {
    return BLOOMWIRE_ERROR_MISMATCH_KIND;
  }
  if (!(BWI_KNOWS(SIPHASH13) && f->hash == BLOOMWIRE_HASH_SIPHASH13) &&
      !(BWI_KNOWS(MIX64) && f->hash == BLOOMWIRE_HASH_MIX64)) {
    return BLOOMWIRE_ERROR_MISMATCH_HASH;
  }
  return BLOOMWIRE_OK;
}

/* The last step of opening or making a filter. */
BWI_INLINE void bwi_ready(bloomwire_inline *f) {
  if (BWI_FAST && BWI_IS(f, BLOCKED) && BWI_USES(f, MIX64) && f->hashes == 8 && !f->read) {
    f->lines = f->bytes + f->start;
    f->lines_to_read = BWI_AS(size_t, f->size / 64);
    f->lines_to_write = f->writable ? f->lines_to_read : 0;
  }
  f->is_open = 1;
}

/* Checks that the payload suits the kind, and goes on to that step. */
BWI_INLINE int bwi_finish(bloomwire_inline *f, uint64_t capacity) {
  if (!f->size || !bwi_is_sized(f)) return BLOOMWIRE_ERROR_MALFORMED;
  const int status = BWI_IS(f, STATIC)   ? bwi_read_parts(f)
                     : BWI_IS(f, WINDOW) ? bwi_check_window(f, capacity)
                                         : BLOOMWIRE_OK;
  if (!status) bwi_ready(f);
  return status;
}

/* Takes in a header's kind, size and key rules. */
BWI_INLINE int bwi_read_fields(bloomwire_inline *f, const uint8_t *header) {
  /* The fields from `kind` on lie as in the header. Being volatile, they link no memcpy. */
  volatile uint8_t *const fields =
      BWI_AS(uint8_t *, BWI_AS(void *, f)) + offsetof(bloomwire_inline, kind);
  for (unsigned at = 0; at <= BWI_AT_KEY_TYPE - BWI_AT_KIND; at++) {
    fields[at] = header[BWI_AT_KIND + at];
  }
  const uint32_t lengths = bwi_load32(header + BWI_AT_PREFIX);
  f->prefix = BWI_AS(uint16_t, lengths);
  f->key_length = BWI_AS(uint16_t, lengths >> 16);
  f->cells = bwi_load48(header + BWI_AT_CELLS);
  const int status = bwi_check_names(f);
  if (status) return status;
  if (BWI_LISTS(f) && f->flags < 2 * BWI_BLOCKLIST) {
    if (f->key_type > BLOOMWIRE_KEY_TYPE_IP) return BLOOMWIRE_ERROR_UNKNOWN_KEY_TYPE;
    if (f->key_type < BLOOMWIRE_KEY_TYPE_DOMAIN || lengths || BWI_USES(f, MIX64) ||
        (f->flags & (BWI_SPELLINGS | BWI_TEXT_FLAGS)) != BWI_SPELLINGS) {
      return BLOOMWIRE_ERROR_BLOCKLIST_UNSUPPORTED;
    }
  } else {
    if (f->flags >= 2 * BWI_STAMPED) return BLOOMWIRE_ERROR_UNKNOWN_FLAGS;
    if (f->key_type > BLOOMWIRE_KEY_TYPE_INT) return BLOOMWIRE_ERROR_UNKNOWN_KEY_TYPE;
  }
  if (header[BWI_AT_RESERVED] || bwi_load64(header + BWI_AT_RATE) > BWI_ONE ||
      (BWI_USES(f, MIX64) ? f->flags % BWI_STAMPED || lengths != 8UL << 16
                          : f->flags % 16 >= (BWI_NFC | BWI_CASELESS))) {
    return BLOOMWIRE_ERROR_MALFORMED;
  }
  return BLOOMWIRE_OK;
}

BWI_INLINE int bwi_read_header(bloomwire_inline *f, const uint8_t *header, const uint8_t *secret) {
  if (header[BWI_AT_VERSION] != 1) return BLOOMWIRE_ERROR_UNKNOWN_VERSION;
  /* This is what remains of any bytes that are followed by their CRC. */
  if (bwi_crc(0xffffffff, header, 64) != 0xdebb20e3) return BLOOMWIRE_ERROR_HEADER_CHECKSUM;
  const int status = bwi_read_fields(f, header);
  if (status) return status;
  const uint32_t check = bwi_load32(header + BWI_AT_SECRET_CHECK);
  bwi_set_seed(f, bwi_load64(header + BWI_AT_SEED), secret);
  if (BWI_USES(f, MIX64) || !(f->flags & BWI_SECRET)) {
    if (check) return BLOOMWIRE_ERROR_MALFORMED;
    return secret ? BLOOMWIRE_ERROR_WRONG_SECRET : BLOOMWIRE_OK;
  }
  if (!secret) return BLOOMWIRE_ERROR_SECRET_REQUIRED;
  return bwi_secret_check(f) == check ? BLOOMWIRE_OK : BLOOMWIRE_ERROR_WRONG_SECRET;
}

/* Where the payload starts in a file with this header. */
BWI_INLINE bwi_offset bwi_payload_start(const uint8_t *header) {
  const unsigned stamp = header[BWI_AT_FLAGS] & BWI_STAMPED ? BWI_STAMP_BYTES : 0;
  return (BWI_U32(bwi_load16(header + BWI_AT_METADATA_LEN)) + 127) / 64 * 64 + stamp;
}

/* As much of `len` as an offset can count. */
BWI_INLINE bwi_offset bwi_reach(size_t len) {
  const bwi_offset most = ~BWI_AS(bwi_offset, 0);
  const size_t limit = BWI_AS(size_t, most);
  return BWI_AS(bwi_offset, len < limit ? len : limit);
}

/* Checks the file that `bytes` or `read` stands for, which has at most `len` bytes. */
BWI_INLINE int bwi_open(bloomwire_inline *f, bwi_offset len, const uint8_t *secret) {
  uint8_t buffer[64];
  if (len < 4) return BLOOMWIRE_ERROR_TRUNCATED;
  f->start = 0;
  const uint8_t *const header = bwi_fetch(f, 0, buffer, 64);
  if (!header) return BLOOMWIRE_ERROR_IO;
  if (bwi_load32(header) != BWI_MAGIC) return BLOOMWIRE_ERROR_NOT_A_FILTER;
  if (len < 64) return BLOOMWIRE_ERROR_TRUNCATED;
  const int status = bwi_read_header(f, header, secret);
  if (status) return status;

  const bwi_offset start = bwi_payload_start(header);
  const uint64_t size = bwi_load48(header + BWI_AT_PAYLOAD_LEN);
  const uint64_t capacity = BWI_IS(f, WINDOW) ? bwi_load48(header + BWI_AT_CAPACITY) : 0;
  if (start + size > len) return BLOOMWIRE_ERROR_TRUNCATED;
  f->size = BWI_AS(bwi_offset, size);
  const uint32_t expected = ~bwi_load32(header + BWI_AT_BODY_CRC);
  uint32_t crc = 0xffffffff;
  for (bwi_offset at = 64, left; (left = start + f->size - at) > 0;) {
    const size_t step = left > 64 && (!BWI_FAST || f->read) ? 64 : BWI_AS(size_t, left);
    const uint8_t *const piece = bwi_fetch(f, at, buffer, step);
    if (!piece) return BLOOMWIRE_ERROR_IO;
    crc = bwi_crc(crc, piece, step);
    at += BWI_AS(bwi_offset, step);
  }
  if (crc != expected) return BLOOMWIRE_ERROR_PAYLOAD_CHECKSUM;
  f->start = start;
  return bwi_finish(f, capacity);
}

/* Checks a file and queries it in place, at any alignment. `file` is borrowed for the filter's
 * life, and must not change. Bytes after the file's end are ignored. `secret` is NULL or
 * BLOOMWIRE_SECRET_BYTES bytes. On a 64-bit CPU this takes 9 KiB of stack. */
BWI_MUST_USE static inline int bloomwire_inline_open(bloomwire_inline *f, const void *file,
                                                     size_t len, const uint8_t *secret) {
  if (!f) return BLOOMWIRE_ERROR_INVALID_HANDLE;
  bwi_close(f);
  if (!file && len) return BLOOMWIRE_ERROR_INVALID_ARGUMENT;
  f->bytes = BWI_AS(const uint8_t *, file);
  f->read = BWI_NULL;
  return bwi_open(f, bwi_reach(len), secret);
}

/* Checks a file that is not in memory, reading all of it once, and queries it through `read`.
 * `context` is borrowed for the filter's life. A query of a blocked filter makes one read, and a
 * failed read gives BLOOMWIRE_ERROR_IO. Only a 64-bit CPU takes a file of 4 GiB or more. */
BWI_MUST_USE static inline int bloomwire_inline_external(bloomwire_inline *f,
                                                         bloomwire_inline_read_fn read,
                                                         void *context, const uint8_t *secret) {
  if (!f) return BLOOMWIRE_ERROR_INVALID_HANDLE;
  bwi_close(f);
  if (!read) return BLOOMWIRE_ERROR_INVALID_ARGUMENT;
  f->bytes = BWI_NULL;
  f->read = read;
  f->context = context;
  const int status = bwi_open(f, ~BWI_AS(bwi_offset, 0), secret);
  return status == BLOOMWIRE_ERROR_TRUNCATED ? BLOOMWIRE_ERROR_TOO_LARGE : status;
}

#ifdef __AVR__
static inline int32_t bwi_read_progmem(void *file, uint64_t offset, void *buffer, size_t len) {
  memcpy_P(buffer, BWI_AS(const uint8_t *, file) + BWI_AS(size_t, offset), len);
  return 0;
}

/* bloomwire_inline_open for a PROGMEM array in the first 64 KiB of flash. `secret` is in RAM. */
BWI_MUST_USE static inline int bloomwire_inline_open_progmem(bloomwire_inline *f, const void *file,
                                                             size_t len, const uint8_t *secret) {
  if (!f) return BLOOMWIRE_ERROR_INVALID_HANDLE;
  bwi_close(f);
  if (!file && len) return BLOOMWIRE_ERROR_INVALID_ARGUMENT;
  f->bytes = BWI_NULL;
  f->read = bwi_read_progmem;
  f->context = (void *)file;
  return bwi_open(f, len, secret);
}
#endif

/* ---- Looking for a digest ---- */

BWI_INLINE int bwi_query(const bloomwire_inline *f, uint64_t digest) {
  if (BWI_IS(f, BLOCKED)) return bwi_probe_blocked(f, BWI_NULL, digest);
  return BWI_IS(f, STATIC) ? bwi_query_static(f, digest) : bwi_query_arrays(f, digest);
}

/* ---- Filters of domains or addresses ---- */

/* Where the fields of the table start, which is the start of the stored metadata. */
enum { BWI_AT_EXCEPTIONS = 2, BWI_AT_LEVELS = 4, BWI_AT_ITS_LEVELS = 28, BWI_AT_OFFSETS = 52 };

/* The bytes in the longest name, the last level of a name, and the first of an IPv4 block. */
enum { BWI_LONGEST_NAME = 253, BWI_DEEPEST = 64, BWI_FIRST_V4 = 129 };

BWI_INLINE const uint8_t *bwi_fetch_table(const bloomwire_inline *f, unsigned at, uint8_t *buffer,
                                          size_t len) {
  return bwi_fetch(f, BWI_AS(bwi_offset, BLOOMWIRE_HEADER_BYTES) + at - f->start, buffer, len);
}

/* Puts a name in lower case, from text or from a DNS message. Gives its length, or an error. */
BWI_INLINE int bwi_read_name(const uint8_t *key, size_t len, uint8_t *name) {
  if (len == 0 || len > BWI_LONGEST_NAME + 2) return BLOOMWIRE_ERROR_SPELLING;
  const int is_wire = key[len - 1] == 0;
  unsigned left = is_wire ? *key++ : 0;
  if (len == 1 && (is_wire || *key == '.')) return 0;
  len -= is_wire ? 2 : key[len - 1] == '.';
  if (len == 0 || len > BWI_LONGEST_NAME || left > 63) return BLOOMWIRE_ERROR_SPELLING;
  for (size_t at = 0; at < len; at++) {
    unsigned byte = key[at];
    if (is_wire ? left-- == 0 : byte == '.') {
      if (at == 0 || at + 1 == len || name[at - 1] == '.' || byte > 63) return BLOOMWIRE_ERROR_SPELLING;
      left = is_wire ? byte : 0;
      byte = '.';
    } else if (byte - 'A' < 26) {
      byte += 32;
    } else if (byte - 'a' > 25 && byte - '0' > 9 && byte != '-' && byte != '_') {
      if (!is_wire) return byte > 127 ? BLOOMWIRE_ERROR_NO_UNICODE : BLOOMWIRE_ERROR_SPELLING;
      byte = '?';
    }
    name[at] = BWI_AS(uint8_t, byte);
  }
  return left ? BLOOMWIRE_ERROR_SPELLING : BWI_AS(int, len);
}

/* An address's text, perhaps in brackets or with a zone. Gives the number of octets, or 0. */
BWI_INLINE size_t bwi_read_address(const uint8_t *key, size_t len, uint8_t *octets) {
  const uint8_t *end = key + len, *zone;
  if (len > 1 && *key == '[' && end[-1] == ']') key++, end--;
  for (zone = key; zone != end && *zone != '%';) zone++;
  len = zone == key ? 0 : bwi_parse_address(key, zone, octets);
  for (const uint8_t *at = zone; at != end; at++) {
    if (len != 16 || zone + 1 == end || *at == '/') return 0;
  }
  return len;
}

/* Whether the table has this exception. */
BWI_INLINE int bwi_is_exception(const bloomwire_inline *f, const uint8_t *head, unsigned level,
                                const uint8_t *bytes, size_t len) {
  for (unsigned low = 0, high = bwi_load16(head + BWI_AT_EXCEPTIONS); low < high;) {
    uint8_t buffer[4];
    const unsigned middle = low + (high - low) / 2;
    const uint8_t *got = bwi_fetch_table(f, BWI_AT_OFFSETS + 2 * middle, buffer, 4);
    if (!got) return BLOOMWIRE_ERROR_IO;
    const unsigned start = bwi_load16(got), end = bwi_load16(got + 2);
    if (start >= end || end > bwi_load16(head)) return BLOOMWIRE_ERROR_MALFORMED;
    int order = 0;
    for (unsigned at = 0; !order && at < end - start; at++) {
      if ((got = bwi_fetch_table(f, start + at, buffer, 1)) == BWI_NULL) return BLOOMWIRE_ERROR_IO;
      order = at > len ? 1 : *got - (at ? bytes[at - 1] : BWI_AS(int, level));
    }
    if (!order && end - start > len) return 1;
    if (order > 0) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return 0;
}

/* Looks for each entry that includes a name or an address: in the payload if `levels` is
 * BWI_AT_LEVELS, and otherwise among the exceptions. */
BWI_CALLED int bwi_any_around(const bloomwire_inline *f, const uint8_t *head, unsigned levels,
                              const uint8_t *key, size_t len) {
  const int is_name = f->key_type == BLOOMWIRE_KEY_TYPE_DOMAIN;
  const unsigned first = !is_name && len == 4 ? BWI_FIRST_V4 : 0;
  const unsigned last = is_name ? BWI_AS(unsigned, BWI_DEEPEST) : first + 8 * BWI_AS(unsigned, len);
  size_t start = len + 1;
  uint8_t block[16];
  for (unsigned level = first; level <= last; level++) {
    const uint8_t *bytes = key;
    size_t size = len;
    if (is_name && level > 0) {
      if (start == 0) break;
      if (level % 2) {
        for (start--; start > 0 && key[start - 1] != '.';) start--;
      }
      bytes += start;
      size -= start;
    }
    if (!(head[levels + level / 8] >> level % 8 & 1)) continue;
    for (unsigned at = 0, kept = level - first; !is_name && at < len; at++) {
      block[at] = BWI_AS(uint8_t, kept < 8 ? key[at] & 0xff00u >> kept : key[at]);
      kept = kept < 8 ? 0 : kept - 8;
      bytes = block;
    }
    const int answer =
        levels == BWI_AT_LEVELS
            ? bwi_query(f, bwi_siphash_of(f, bytes, size) + bwi_times(level, BWI_STEP))
            : bwi_is_exception(f, head, level, bytes, size);
    if (answer) return answer;
  }
  return 0;
}

/* Whether an entry may cover a name or an address's octets, and no exception does. */
BWI_HELPER int bwi_covers(const bloomwire_inline *f, const uint8_t *key, size_t len) {
  uint8_t buffer[BWI_AT_OFFSETS];
  if (f->start < 2 * BLOOMWIRE_HEADER_BYTES) return BLOOMWIRE_ERROR_MALFORMED;
  const uint8_t *const head = bwi_fetch_table(f, 0, buffer, sizeof buffer);
  if (!head) return BLOOMWIRE_ERROR_IO;
  const uint32_t size = bwi_load16(head), count = bwi_load16(head + BWI_AT_EXCEPTIONS);
  if (size < BWI_AT_OFFSETS + 2 + 2 * count || size > f->start - BLOOMWIRE_HEADER_BYTES) {
    return BLOOMWIRE_ERROR_MALFORMED;
  }
  if (f->key_type == BLOOMWIRE_KEY_TYPE_IP && bwi_is_mapped(key, len)) key += 12, len = 4;
  const int answer = len ? bwi_any_around(f, head, BWI_AT_LEVELS, key, len) : 0;
  if (answer != BLOOMWIRE_MAYBE || count == 0) return answer;
  const int excepted = bwi_any_around(f, head, BWI_AT_ITS_LEVELS, key, len);
  return excepted < 0 ? excepted : !excepted;
}

BWI_CALLED int bwi_contains_listed(const bloomwire_inline *f, const uint8_t *key, size_t len) {
  uint8_t room[BWI_LONGEST_NAME];
  if (!key) return len ? BLOOMWIRE_ERROR_INVALID_ARGUMENT : BLOOMWIRE_ERROR_SPELLING;
  if (f->key_type == BLOOMWIRE_KEY_TYPE_DOMAIN) {
    const int name_len = bwi_read_name(key, len, room);
    return name_len < 0 ? name_len : bwi_covers(f, room, BWI_AS(size_t, name_len));
  }
  /* Four bytes can be both an IPv6 address's text and an IPv4 address's octets. */
  int are_octets = len == 4 || (len == 16 && *key < '0');
  for (size_t at = 0; len == 16 && at < 16; at++) are_octets |= key[at] < ' ' || key[at] > '~';
  const size_t octets = bwi_read_address(key, len, room);
  if (!octets && !are_octets) return BLOOMWIRE_ERROR_SPELLING;
  const int answer = octets ? bwi_covers(f, room, octets) : BLOOMWIRE_ABSENT;
  return answer || !are_octets ? answer : bwi_covers(f, key, len);
}

/* ---- Queries ---- */

BWI_CALLED int bwi_contains(const bloomwire_inline *f, const uint8_t *key, size_t len) {
  uint64_t digest = 0;
  if (!f || !f->is_open) return BLOOMWIRE_ERROR_INVALID_HANDLE;
  if (BWI_LISTS(f)) return bwi_contains_listed(f, key, len);
  int answer = bwi_digest(f, key, len, &digest);
  if (!answer) answer = bwi_query(f, digest);
  /* "Maybe" is a safe answer for any spelling. */
  return answer ? answer : bwi_check_unparsed(f, key, len);
}

BWI_CALLED int bwi_contains_u64(const bloomwire_inline *f, uint64_t key) {
  uint64_t digest = 0;
  if (!f || !f->is_open) return BLOOMWIRE_ERROR_INVALID_HANDLE;
  if (BWI_LISTS(f)) return BLOOMWIRE_ERROR_NO_DIGEST;
  const int status = bwi_digest_u64(f, key, &digest);
  return status ? status : bwi_query(f, digest);
}

/* BLOOMWIRE_ABSENT, BLOOMWIRE_MAYBE or an error. If the filter has Unicode rules, a key that is
 * not ASCII gives BLOOMWIRE_ERROR_NO_UNICODE. A filter of domains or addresses takes one name or
 * one address: as ASCII text, as in a DNS message, or as 4 or 16 octets. */
BWI_MUST_USE BWI_INLINE int bloomwire_inline_contains(const bloomwire_inline *f, const void *key,
                                                      size_t len) {
  return bwi_contains(f, BWI_AS(const uint8_t *, key), len);
}

/* bloomwire_inline_contains for an integer, which is its 8 little-endian bytes. On a CPU of fewer
 * than 64 bits, this call and bloomwire_inline_insert_u64 link no parser. The 1 in 37 million
 * integers whose bytes look like a number's or an address's text then give
 * BLOOMWIRE_ERROR_NO_SPELLINGS, and can be given as bytes. */
BWI_MUST_USE BWI_INLINE int bloomwire_inline_contains_u64(const bloomwire_inline *f, uint64_t key) {
  if (BWI_FAST && BWI_LIKELY(f && f->lines_to_read)) {
    const uint64_t digest = bwi_mix64(f->state[0], key);
    const bwi_offset at = bwi_line_at(digest, BWI_AS(bwi_offset, f->lines_to_read));
    return bwi_probe8(f->lines + at, BWI_NULL, BWI_U32(digest));
  }
  return bwi_contains_u64(f, key);
}

/* ---- Changing a filter ---- */

/* These calls take a filter from bloomwire_inline_init, _resume or _borrow; any other is read-only.
 * Each must be the only call on its filter. */

BWI_INLINE int bwi_check_writable(const bloomwire_inline *f) {
  if (!f || !f->is_open) return BLOOMWIRE_ERROR_INVALID_HANDLE;
  if (BWI_LISTS(f)) return BLOOMWIRE_ERROR_BLOCKLIST_UNSUPPORTED;
  return f->writable ? BLOOMWIRE_OK : BLOOMWIRE_ERROR_READ_ONLY;
}

BWI_INLINE void bwi_zero(uint8_t *bytes, bwi_offset len) {
  for (; len > 0; len--) *bytes++ = 0;
}

BWI_INLINE void bwi_turn(const bloomwire_inline *f) {
  uint8_t *const record = f->writable;
  if (++record[0] == f->generations) record[0] = 0;
  bwi_zero(record + BWI_AT_COUNT, 8);
  bwi_zero(record + bwi_generation_at(f, record[0]), BWI_AS(bwi_offset, bwi_array_bytes(f->cells)));
}

BWI_CALLED int bwi_insert_digest(const bloomwire_inline *f, uint64_t digest) {
  uint8_t *const payload = f->writable;
  if (BWI_IS(f, BLOCKED)) return bwi_probe_blocked(f, payload, digest);
  if (!BWI_IS(f, WINDOW)) return bwi_probe_classic(f, payload, 0, digest);

  const int answer = bwi_query(f, digest);
  uint8_t *const count = payload + BWI_AT_COUNT;
  if (bwi_times(bwi_load64(count), f->generations - 1u) >= bwi_load48(f->bytes + BWI_AT_CAPACITY)) {
    bwi_turn(f);
  }
  bwi_store64(count, bwi_load64(count) + 1);
  bwi_probe_classic(f, payload, bwi_generation_at(f, payload[0]), digest);
  return answer;
}

/* Rules for text would make many integers one key. */
BWI_INLINE int bwi_admit(const bloomwire_inline *f, int is_integer) {
  const int status = bwi_check_writable(f);
  if (status || BWI_USES(f, MIX64)) return status;
  const int is_for_text = f->flags & BWI_TEXT_FLAGS || bwi_refuses_integers(f);
  is_integer |= f->key_type == BLOOMWIRE_KEY_TYPE_INT;
  return is_for_text && is_integer ? BLOOMWIRE_ERROR_INTEGER_AS_TEXT : BLOOMWIRE_OK;
}

BWI_CALLED int bwi_insert(bloomwire_inline *f, const uint8_t *key, size_t len) {
  uint64_t digest = 0;
  int status = bwi_admit(f, 0);
  if (!status) status = bwi_digest(f, key, len, &digest);
  if (!status) status = bwi_check_unparsed(f, key, len);
  return status ? status : bwi_insert_digest(f, digest);
}

BWI_CALLED int bwi_insert_u64(bloomwire_inline *f, uint64_t key) {
  uint64_t digest = 0;
  int status = bwi_admit(f, 1);
  if (!status) status = bwi_digest_u64(f, key, &digest);
  return status ? status : bwi_insert_digest(f, digest);
}

/* Adds a key. Returns BLOOMWIRE_ABSENT if it is new, BLOOMWIRE_MAYBE if it may not be, or an
 * error. */
BWI_MUST_USE BWI_INLINE int bloomwire_inline_insert(bloomwire_inline *f, const void *key,
                                                    size_t len) {
  return bwi_insert(f, BWI_AS(const uint8_t *, key), len);
}

/* bloomwire_inline_insert for an integer. */
BWI_MUST_USE BWI_INLINE int bloomwire_inline_insert_u64(bloomwire_inline *f, uint64_t key) {
  if (BWI_FAST && BWI_LIKELY(f && f->lines_to_write)) {
    const uint64_t digest = bwi_mix64(f->state[0], key);
    uint8_t *const line = f->writable + bwi_line_at(digest, BWI_AS(bwi_offset, f->lines_to_write));
    BWI_ASSUME(line);
    return bwi_probe8(line, line, BWI_U32(digest));
  }
  return bwi_insert_u64(f, key);
}

/* Forgets every key. */
BWI_MUST_USE static inline int bloomwire_inline_clear(bloomwire_inline *f) {
  const int status = bwi_check_writable(f);
  if (!status) bwi_zero(f->writable, f->size);
  return status;
}

/* Has a window forget its oldest generation now. */
BWI_MUST_USE static inline int bloomwire_inline_turn(bloomwire_inline *f) {
  const int status = bwi_check_writable(f);
  if (status) return status;
  if (!BWI_IS(f, WINDOW)) return BLOOMWIRE_ERROR_UNSUPPORTED;
  bwi_turn(f);
  return BLOOMWIRE_OK;
}

/* Integers have 8 bytes, whether or not the header says so. */
BWI_INLINE unsigned bwi_stated_length(const bloomwire_inline *f) {
  return f->key_type == BLOOMWIRE_KEY_TYPE_INT && !f->key_length ? 8 : f->key_length;
}

BWI_INLINE int bwi_check_alike(const bloomwire_inline *a, const bloomwire_inline *b) {
  const unsigned flags = (a->flags ^ b->flags) & (BWI_STAMPED - 1);
  if (a->kind != b->kind) return BLOOMWIRE_ERROR_MISMATCH_KIND;
  if (BWI_IS(a, WINDOW)) return BLOOMWIRE_ERROR_UNSUPPORTED;
  if (a->cells != b->cells) return BLOOMWIRE_ERROR_MISMATCH_SIZE;
  if (a->hashes != b->hashes) return BLOOMWIRE_ERROR_MISMATCH_HASHES;
  if (a->hash != b->hash) return BLOOMWIRE_ERROR_MISMATCH_HASH;
  if (flags & BWI_SECRET || (!BWI_USES(a, MIX64) && a->state[1] != b->state[1])) {
    return BLOOMWIRE_ERROR_MISMATCH_SECRET;
  }
  if (a->state[0] != b->state[0]) return BLOOMWIRE_ERROR_MISMATCH_SEED;
  return flags || a->prefix != b->prefix || a->key_type != b->key_type ||
                 bwi_stated_length(a) != bwi_stated_length(b)
             ? BLOOMWIRE_ERROR_MISMATCH_KEY_RULES
             : BLOOMWIRE_OK;
}

/* Adds the keys of `other`, which may be open in any way. Both must be classic or blocked, and
 * agree in kind, size, hash count and options; the error names what differs. After a failed read,
 * `f` has its own keys and some of the other's. */
BWI_MUST_USE static inline int bloomwire_inline_union(bloomwire_inline *f,
                                                      const bloomwire_inline *other) {
  int status = other && other->is_open ? bwi_check_writable(f) : BLOOMWIRE_ERROR_INVALID_HANDLE;
  if (!status) status = bwi_check_alike(f, other);
  if (status) return status;
  for (bwi_offset at = 0; at < f->size;) {
    uint8_t buffer[64];
    const size_t step = f->size - at < 64 ? BWI_AS(size_t, f->size - at) : 64;
    const uint8_t *const piece = bwi_fetch(other, at, buffer, step);
    if (!piece) return BLOOMWIRE_ERROR_IO;
    for (size_t byte = 0; byte < step; byte++) f->writable[at++] |= piece[byte];
  }
  return BLOOMWIRE_OK;
}

/* ---- Making, writing and resuming a filter ---- */

/* A filter's kind and size. BLOOMWIRE_INLINE_PLAN(RECENT) is the initializer for the macros that
 * `bloomwire plan --lang c --name recent` prints. */
typedef struct bloomwire_inline_plan {
  uint8_t kind, hashes, generations;
  /* The rate is the bits of an IEEE double, which not every compiler has. */
  uint64_t cells, capacity, rate_bits;
} bloomwire_inline_plan;

#define BLOOMWIRE_INLINE_PLAN(NAME) \
  { NAME##_KIND, NAME##_HASHES, NAME##_GENERATIONS, NAME##_CELLS, NAME##_CAPACITY, NAME##_RATE_BITS }

/* How keys are hashed, as in bloomwire_options, and the file's metadata. Zeros are the defaults. */
typedef struct bloomwire_inline_options {
  /* NULL, or BLOOMWIRE_SECRET_BYTES random bytes, which are copied. SipHash only. */
  const uint8_t *secret;
  uint64_t seed;
  uint8_t hash, key_type, verbatim, ignore_case, unicode;
  uint16_t prefix, key_length, metadata_len;
  const void *metadata;
} bloomwire_inline_options;

BWI_INLINE void bwi_copy(uint8_t *to, const uint8_t *from, size_t len) {
  for (; len > 0; len--) *to++ = *from++;
}

BWI_INLINE void bwi_write_plan(uint8_t *header, const bloomwire_inline_plan *plan) {
  bwi_store(header, 4, BWI_MAGIC);
  header[BWI_AT_VERSION] = 1;
  header[BWI_AT_KIND] = plan->kind;
  header[BWI_AT_HASHES] = plan->hashes;
  header[BWI_AT_GENERATIONS] = plan->generations;
  bwi_store(header + BWI_AT_CELLS, 6, plan->cells);
  bwi_store(header + BWI_AT_CAPACITY, 6, plan->capacity);
  bwi_store(header + BWI_AT_RATE, 8, plan->rate_bits);
}

BWI_INLINE int bwi_write_options(uint8_t *header, const bloomwire_inline_options *options) {
  const uint8_t usual = BWI_KNOWS(SIPHASH13) ? BLOOMWIRE_HASH_SIPHASH13 : BLOOMWIRE_HASH_MIX64;
  const uint8_t hash = options->hash ? options->hash : usual;
  const int is_mix64 = hash == BLOOMWIRE_HASH_MIX64;
  if (options->unicode > 2 || (options->metadata_len && !options->metadata)) {
    return BLOOMWIRE_ERROR_INVALID_ARGUMENT;
  }
  if (is_mix64 && options->secret) return BLOOMWIRE_ERROR_SECRET_UNSUPPORTED;
  header[BWI_AT_HASH] = hash;
  header[BWI_AT_FLAGS] = BWI_AS(uint8_t, (options->secret ? BWI_SECRET : 0) |
                                             (options->ignore_case ? BWI_IGNORE_CASE : 0) |
                                             options->unicode * BWI_NFC |
                                             (options->verbatim || is_mix64 ? 0 : BWI_SPELLINGS));
  header[BWI_AT_KEY_TYPE] = options->key_type;
  bwi_store(header + BWI_AT_PREFIX, 2, options->prefix);
  bwi_store(header + BWI_AT_KEY_LENGTH, 2, is_mix64 && !options->key_length ? 8 : options->key_length);
  bwi_store(header + BWI_AT_METADATA_LEN, 2, options->metadata_len);
  bwi_store(header + BWI_AT_SEED, 8, options->seed);
  return BLOOMWIRE_OK;
}

/* Makes an empty classic, blocked or window filter. It borrows `memory` for its life, which has
 * BLOOMWIRE_FILE_BYTES(NAME_BYTES, metadata_len) bytes at any alignment. `options` may be NULL. */
BWI_MUST_USE static inline int bloomwire_inline_init(bloomwire_inline *f,
                                                     const bloomwire_inline_plan *plan,
                                                     const bloomwire_inline_options *options,
                                                     void *memory, size_t len) {
  const bloomwire_inline_options usual = {BWI_NULL, 0, 0, 0, 0, 0, 0, 0, 0, 0, BWI_NULL};
  uint8_t *const file = BWI_AS(uint8_t *, memory);
  if (!f) return BLOOMWIRE_ERROR_INVALID_HANDLE;
  bwi_close(f);
  if (!plan || !file) return BLOOMWIRE_ERROR_INVALID_ARGUMENT;
  if (!options) options = &usual;
  if (plan->kind == BLOOMWIRE_KIND_STATIC) return BLOOMWIRE_ERROR_UNSUPPORTED;
  if ((plan->cells | plan->capacity) >> 48 || plan->rate_bits > BWI_ONE ||
      (plan->generations && !plan->capacity)) {
    return BLOOMWIRE_ERROR_INVALID_GEOMETRY;
  }
  if (len < BLOOMWIRE_HEADER_BYTES) return BLOOMWIRE_ERROR_BUFFER_TOO_SMALL;

  bwi_zero(file, BLOOMWIRE_HEADER_BYTES);
  bwi_write_plan(file, plan);
  int status = bwi_write_options(file, options);
  if (!status) status = bwi_read_fields(f, file);
  if (status == BLOOMWIRE_ERROR_MALFORMED) return BLOOMWIRE_ERROR_KEY_RULES_UNSUPPORTED;
  if (status) return status;
  const uint64_t size = bwi_payload_bytes(f);
  if (!size) return BLOOMWIRE_ERROR_INVALID_GEOMETRY;
  f->start = bwi_payload_start(file);
  if (f->start + size > bwi_reach(len)) return BLOOMWIRE_ERROR_BUFFER_TOO_SMALL;

  f->size = BWI_AS(bwi_offset, size);
  f->bytes = file;
  f->read = BWI_NULL;
  f->writable = file + f->start;
  bwi_set_seed(f, options->seed, options->secret);
  bwi_store(file + BWI_AT_PAYLOAD_LEN, 6, size);
  if (options->secret) bwi_store(file + BWI_AT_SECRET_CHECK, 4, bwi_secret_check(f));
  bwi_zero(file + BLOOMWIRE_HEADER_BYTES, f->start + f->size - BLOOMWIRE_HEADER_BYTES);
  bwi_copy(file + BLOOMWIRE_HEADER_BYTES, BWI_AS(const uint8_t *, options->metadata),
           options->metadata_len);
  bwi_ready(f);
  return BLOOMWIRE_OK;
}

/* bloomwire_inline_open for a file in writable memory, to go on inserting there. A static filter
 * and a file with a serial number or signature give BLOOMWIRE_ERROR_READ_ONLY. */
BWI_MUST_USE static inline int bloomwire_inline_resume(bloomwire_inline *f, void *file, size_t len,
                                                       const uint8_t *secret) {
  const int status = bloomwire_inline_open(f, file, len, secret);
  if (status) return status;
  bwi_close(f);
  if (BWI_IS(f, STATIC) || f->flags & BWI_STAMPED) return BLOOMWIRE_ERROR_READ_ONLY;
  f->writable = BWI_AS(uint8_t *, file) + f->start;
  bwi_ready(f);
  return BLOOMWIRE_OK;
}

/* The length of the filter's file, or 0 if it is closed, borrowed or behind a callback. */
static inline size_t bloomwire_inline_file_len(const bloomwire_inline *f) {
  return f && f->is_open && f->start && !f->read ? BWI_AS(size_t, f->start + f->size) : 0;
}

/* Writes the filter's file, with the bytes that the library would write. `buffer` may be the
 * filter's own memory, which then is the file until the next change. */
BWI_MUST_USE static inline int bloomwire_inline_write(const bloomwire_inline *f, void *buffer,
                                                      size_t len) {
  uint8_t *const file = BWI_AS(uint8_t *, buffer);
  const size_t file_len = bloomwire_inline_file_len(f);
  if (!f || !f->is_open) return BLOOMWIRE_ERROR_INVALID_HANDLE;
  if (!file_len) return BLOOMWIRE_ERROR_UNSUPPORTED;
  if (!file) return BLOOMWIRE_ERROR_INVALID_ARGUMENT;
  if (len < file_len) return BLOOMWIRE_ERROR_BUFFER_TOO_SMALL;
  if (file != f->bytes) bwi_copy(file, f->bytes, file_len);
  const uint8_t *const body = file + BLOOMWIRE_HEADER_BYTES;
  bwi_store(file + BWI_AT_BODY_CRC, 4, ~bwi_crc(0xffffffff, body, file_len - BLOOMWIRE_HEADER_BYTES));
  bwi_store(file + BWI_AT_HEADER_CRC, 4, ~bwi_crc(0xffffffff, file, BWI_AT_HEADER_CRC));
  return BLOOMWIRE_OK;
}

/* ---- Bare payloads: a classic filter's bits, with no header ---- */

/* The length of the bare payload, or 0 unless this is an open classic filter. */
static inline size_t bloomwire_inline_bare_len(const bloomwire_inline *f) {
  return f && f->is_open && BWI_IS(f, CLASSIC) ? BWI_AS(size_t, (f->cells + 7) / 8) : 0;
}

BWI_INLINE int bwi_check_bare(const bloomwire_inline *f, const void *bare, size_t len) {
  if (!f || !f->is_open) return BLOOMWIRE_ERROR_INVALID_HANDLE;
  if (!BWI_IS(f, CLASSIC) || f->read) return BLOOMWIRE_ERROR_UNSUPPORTED;
  if (len != bloomwire_inline_bare_len(f)) return BLOOMWIRE_ERROR_MISMATCH_SIZE;
  return bare ? BLOOMWIRE_OK : BLOOMWIRE_ERROR_INVALID_ARGUMENT;
}

/* Copies the bare payload to `buffer`. Here and below, `len` must be bloomwire_inline_bare_len. */
BWI_MUST_USE static inline int bloomwire_inline_write_bare(const bloomwire_inline *f, void *buffer,
                                                           size_t len) {
  const int status = bwi_check_bare(f, buffer, len);
  if (!status) bwi_copy(BWI_AS(uint8_t *, buffer), f->bytes + f->start, len);
  return status;
}

/* Takes in a bare payload, and keeps the filter's own bits under the mask `kept`. */
BWI_CALLED int bwi_take_bare(bloomwire_inline *f, const void *bare, size_t len, unsigned kept) {
  int status = bwi_check_writable(f);
  if (!status) status = bwi_check_bare(f, bare, len);
  if (status) return status;
  for (size_t at = 0; at < len; at++) {
    f->writable[at] = BWI_AS(uint8_t, (f->writable[at] & kept) | BWI_AS(const uint8_t *, bare)[at]);
  }
  f->writable[len - 1] &= BWI_AS(uint8_t, 255u >> (0 - f->cells) % 8);
  return BLOOMWIRE_OK;
}

/* Replaces the filter's keys with those of a bare payload. */
BWI_MUST_USE BWI_INLINE int bloomwire_inline_read_bare(bloomwire_inline *f, const void *bare,
                                                       size_t len) {
  return bwi_take_bare(f, bare, len, 0);
}

/* Adds the keys of a bare payload. */
BWI_MUST_USE BWI_INLINE int bloomwire_inline_union_bare(bloomwire_inline *f, const void *bare,
                                                        size_t len) {
  return bwi_take_bare(f, bare, len, 255);
}

#endif /* BLOOMWIRE_INLINE_H */

/* This part needs the library, and appears if bloomwire.h was included first. */
#if defined(BLOOMWIRE_H) && !defined(BWI_BORROWS)
#define BWI_BORROWS

/* Shares the bits of a library handle, so that each sees the other's inserts. `secret` is the one
 * that the handle was given. Borrow again after folding the handle, setting its metadata or
 * moving it to other memory, and do not use `f` once the handle is freed. */
BWI_MUST_USE static inline int bloomwire_inline_borrow(bloomwire_inline *f,
                                                       bloomwire_filter *handle,
                                                       const uint8_t *secret) {
  bloomwire_info info = BLOOMWIRE_INFO_INIT;
  bloomwire_options options = BLOOMWIRE_OPTIONS_INIT;
  bloomwire_hasher given, own;
  if (!f) return BLOOMWIRE_ERROR_INVALID_HANDLE;
  bwi_close(f);
  int status = bloomwire_get_info(handle, &info);
  if (status) return status;
  f->kind = BWI_AS(uint8_t, info.geometry.kind);
  f->hash = BWI_AS(uint8_t, info.hash);
  if ((status = bwi_check_names(f)) != BLOOMWIRE_OK) return status;
  if (BWI_IS(f, WINDOW)) return BLOOMWIRE_ERROR_MISMATCH_KIND;
  if (info.key_type > BLOOMWIRE_KEY_TYPE_INT) return BLOOMWIRE_ERROR_BLOCKLIST_UNSUPPORTED;
  if (info.payload_len == 0) return BLOOMWIRE_ERROR_UNSUPPORTED;
  if (info.has_secret && !secret) return BLOOMWIRE_ERROR_SECRET_REQUIRED;

  /* The library keeps its secret, but can compare it. */
  options.hash = info.hash;
  options.ignore_case = info.ignore_case;
  options.prefix = info.prefix;
  options.key_length = info.key_length;
  options.key_type = info.key_type;
  options.unicode = info.unicode;
  options.verbatim = info.verbatim;
  options.seed = info.seed;
  options.secret = secret;
  if (secret && (bloomwire_hasher_init(&given, &options) || bloomwire_hasher_of(&own, handle) ||
                 bloomwire_hasher_compare(&given, &own))) {
    return BLOOMWIRE_ERROR_WRONG_SECRET;
  }

  f->flags = BWI_AS(uint8_t, info.unicode * BWI_NFC);
  if (secret) f->flags |= BWI_SECRET;
  if (info.ignore_case) f->flags |= BWI_IGNORE_CASE;
  if (!info.verbatim) f->flags |= BWI_SPELLINGS;
  f->key_type = BWI_AS(uint8_t, info.key_type);
  f->generations = 0;
  f->hashes = BWI_AS(uint8_t, info.geometry.hashes);
  f->prefix = BWI_AS(uint16_t, info.prefix);
  f->key_length = BWI_AS(uint16_t, info.key_length);
  f->cells = info.geometry.cells;
  bwi_set_seed(f, info.seed, secret);
  f->bytes = BWI_AS(const uint8_t *, info.payload);
  f->read = BWI_NULL;
  f->start = 0;
  f->size = BWI_AS(bwi_offset, info.payload_len);

  /* An empty batch shows whether the handle may change. */
  const bloomwire_keys none = bloomwire_keys_digests(BWI_NULL, 0);
  status = BWI_IS(f, STATIC) ? BLOOMWIRE_ERROR_READ_ONLY
                             : bloomwire_insert_batch(handle, &none, BWI_NULL);
  if (status == BLOOMWIRE_OK || status == BLOOMWIRE_ERROR_INTEGER_AS_TEXT) {
    union {
      const uint8_t *shared;
      uint8_t *own;
    } payload = {f->bytes};
    f->writable = payload.own;
  }
  return bwi_finish(f, 0);
}

#endif
