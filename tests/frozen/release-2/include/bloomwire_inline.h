/*
 * Bloomwire in one header: it queries filter files with no library, heap or floating point, on any
 * CPU that has a C99 or C++11 compiler. Licence: MIT OR Apache-2.0.
 *
 *     bloomwire_inline f;
 *     if (bloomwire_inline_open(&f, file, len, NULL) != BLOOMWIRE_OK) { refuse the file }
 *     if (bloomwire_inline_contains(&f, key, key_len) == BLOOMWIRE_ABSENT) { skip the lookup }
 *
 * Results are those of bloomwire.h: errors are negative and BLOOMWIRE_ABSENT is 0, so no error can
 * read as "absent". The functions for users are at the end. Names that start with bwi_ or BWI_,
 * and the struct's fields, are private.
 *
 * It reads blocked, classic and static filters, hashed with SipHash-1-3 or mix64. Another kind gives
 * BLOOMWIRE_ERROR_MISMATCH_KIND, and another hash BLOOMWIRE_ERROR_MISMATCH_HASH. To compile in
 * only one of either, define its macro before including this file:
 *
 *     #define BLOOMWIRE_INLINE_KIND BLOOMWIRE_KIND_BLOCKED
 *     #define BLOOMWIRE_INLINE_HASH BLOOMWIRE_HASH_SIPHASH13
 */

#ifndef BLOOMWIRE_INLINE_H
#define BLOOMWIRE_INLINE_H

#include <stddef.h>
#include <stdint.h>

/* These repeat bloomwire.h token for token, so a compiler that sees both checks them. */
#define BLOOMWIRE_KIND_CLASSIC 1
#define BLOOMWIRE_KIND_BLOCKED 2
#define BLOOMWIRE_KIND_STATIC 6
#define BLOOMWIRE_HASH_SIPHASH13 1
#define BLOOMWIRE_HASH_MIX64 3
#define BLOOMWIRE_SECRET_BYTES 16
#define BLOOMWIRE_OK 0
#define BLOOMWIRE_ABSENT 0
#define BLOOMWIRE_MAYBE 1
#define BLOOMWIRE_ERROR_INVALID_ARGUMENT -1
#define BLOOMWIRE_ERROR_INVALID_HANDLE -2
#define BLOOMWIRE_ERROR_READ_ONLY -3
#define BLOOMWIRE_ERROR_TOO_LARGE -6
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
#define BLOOMWIRE_ERROR_IO -29
#define BLOOMWIRE_ERROR_MISMATCH_KIND -30
#define BLOOMWIRE_ERROR_MISMATCH_HASH -33
#define BLOOMWIRE_ERROR_INTEGER_AS_TEXT -38
#define BLOOMWIRE_ERROR_NO_UNICODE -40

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

#if !BWI_READS(CLASSIC) && !BWI_READS(BLOCKED) && !BWI_READS(STATIC)
#error "BLOOMWIRE_INLINE_KIND must be BLOOMWIRE_KIND_BLOCKED, _CLASSIC or _STATIC"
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
  uint32_t shards, blocks, narrow, columns;
  bwi_offset table, words;
} bwi_part;

/* An open filter. It owns nothing, may be copied, and holds the secret if there is one. Any number
 * of queries may run at once. One that is zeroed, or whose opening failed, answers with errors. */
typedef struct bloomwire_inline {
  uint8_t is_open, kind, hash, hashes, flags, part_count, holds_integers;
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
  bwi_part parts[2];
} bloomwire_inline;

enum { BWI_SECRET = 1, BWI_IGNORE_CASE = 2, BWI_NFC = 4, BWI_CASELESS = 8 };

/* ---- Arithmetic ---- */

#define BWI_GOLDEN 0x9e3779b97f4a7c15ULL
#define BWI_STEP 0xd1342543de82ef95ULL

BWI_INLINE uint16_t bwi_load16(const uint8_t *at) {
  return BWI_AS(uint16_t, at[0] | BWI_AS(unsigned, at[1]) << 8);
}

BWI_HELPER uint32_t bwi_load32(const uint8_t *at) {
  return at[0] | BWI_U32(at[1]) << 8 | BWI_U32(at[2]) << 16 | BWI_U32(at[3]) << 24;
}

BWI_INLINE uint64_t bwi_load48(const uint8_t *at) {
  return bwi_load32(at) | BWI_U64(bwi_load16(at + 4)) << 32;
}

BWI_HELPER uint64_t bwi_load64(const uint8_t *at) {
  return bwi_load32(at) | BWI_U64(bwi_load32(at + 4)) << 32;
}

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

BWI_INLINE void bwi_sip_start(uint64_t state[4], uint64_t seed, const uint8_t *secret) {
  uint64_t second = 0;
  if (secret) {
    seed ^= bwi_load64(secret);
    second = bwi_load64(secret + 8);
  }
  state[0] = seed ^ 0x736f6d6570736575ULL;
  state[1] = second ^ 0x646f72616e646f6dULL;
  state[2] = seed ^ 0x6c7967656e657261ULL;
  state[3] = second ^ 0x7465646279746573ULL;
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

/* Turns A to Z into a to z, in four bytes at once. */
BWI_HELPER uint32_t bwi_lower32(uint32_t word) {
  const uint32_t seven = word & 0x7f7f7f7f;
  return word | ((seven + 0x3f3f3f3f) & ~(seven + 0x25252525) & ~word & 0x80808080) >> 2;
}

BWI_INLINE uint64_t bwi_siphash(const uint64_t start[4], const uint8_t *key, size_t len,
                                int lower) {
  uint64_t v[4] = {start[0], start[1], start[2], start[3]};
  for (size_t left = len;; left -= 8, key += 8) {
    uint64_t word = 0;
    if (left >= 8) {
      word = bwi_load64(key);
    } else {
      for (size_t at = left; at > 0; at--) word = word << 8 | key[at - 1];
    }
    if (lower) word = bwi_lower32(BWI_U32(word)) | BWI_U64(bwi_lower32(BWI_U32(word >> 32))) << 32;
    if (left < 8) word |= BWI_U64(len) << 56;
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

/* Checks the handle and the key, and applies the key rules. */
BWI_INLINE int bwi_digest(const bloomwire_inline *f, const uint8_t *key, size_t len,
                          uint64_t *digest) {
  if (!f || !f->is_open) return BLOOMWIRE_ERROR_INVALID_HANDLE;
  if (!key && len) return BLOOMWIRE_ERROR_INVALID_ARGUMENT;
  if (BWI_USES(f, MIX64)) {
    if (len != 8) return BLOOMWIRE_ERROR_KEY_LENGTH;
    *digest = bwi_mix64(f->state[0], bwi_load64(key));
    return BLOOMWIRE_OK;
  }
  if (f->key_length && len != f->key_length) return BLOOMWIRE_ERROR_KEY_LENGTH;
  if (f->flags >= BWI_NFC) {
    /* Only ASCII needs no tables. A mark beyond the prefix can change a letter within it. */
    for (size_t at = 0; at < len; at++) {
      if (key[at] > 127) return BLOOMWIRE_ERROR_NO_UNICODE;
    }
  }
  if (f->prefix && len > f->prefix) len = f->prefix;
  *digest = bwi_siphash_of(f, key, len);
  return BLOOMWIRE_OK;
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
  return _mm256_testz_si256(missing, missing);
}

BWI_INLINE int bwi_probe8(const uint8_t *line, uint8_t *to, uint32_t low) {
  /* Salts i and i + 4 share 64 bits, so one multiplication serves both halves of the line. */
#define BWI_PAIR(i) BWI_AS(long long, bwi_salts[i] | BWI_U64(bwi_salts[(i) + 4]) << 32)
  const __m256i salts = _mm256_set_epi64x(BWI_PAIR(3), BWI_PAIR(2), BWI_PAIR(1), BWI_PAIR(0));
  const __m256i products = _mm256_mullo_epi32(_mm256_set1_epi32(BWI_AS(int, low)), salts);
  const __m256i front = _mm256_srlv_epi32(products, _mm256_set1_epi64x(32LL << 32 | 26));
  const __m256i back = _mm256_srli_epi64(products, 58), one = _mm256_set1_epi64x(1);
  if (to) {
    return bwi_probe_mask(line, to, _mm256_sllv_epi64(one, front), _mm256_sllv_epi64(one, back));
  }
  return _mm256_testc_si256(_mm256_and_si256(_mm256_srlv_epi64(bwi_load256(line), front),
                                             _mm256_srlv_epi64(bwi_load256(line + 32), back)),
                            one);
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

/* ---- Kinds ---- */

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

BWI_INLINE int bwi_probe_classic(const bloomwire_inline *f, uint8_t *to, uint64_t digest) {
  int answer = BLOOMWIRE_MAYBE;
  digest |= 1;
  for (unsigned left = f->hashes; left > 0 && (answer || to); left--) {
    const uint64_t cell = bwi_high(digest, f->cells);
    const bwi_offset at = BWI_AS(bwi_offset, cell / 8);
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

/* A static filter's shard: `slots` slots from `first` on. */
typedef struct bwi_shard {
  uint64_t first;
  uint32_t slots;
  uint8_t seed;
} bwi_shard;

BWI_HELPER int bwi_read_shard(const bloomwire_inline *f, const bwi_part *part, uint32_t index,
                              bwi_shard *shard) {
  uint8_t buffer[12];
  const uint8_t *const entry = bwi_fetch(f, part->table + BWI_AS(bwi_offset, index) * 6, buffer, 12);
  if (!entry) return BLOOMWIRE_ERROR_IO;
  shard->seed = entry[0];
  shard->first = bwi_load32(entry + 1) | BWI_U64(entry[5]) << 32;
  const uint64_t end = bwi_load32(entry + 7) | BWI_U64(entry[11]) << 32, slots = end - shard->first;
  const uint64_t blocks = (end + 63) / 64;
  shard->slots = BWI_U32(slots);
  if (slots >> 32 || shard->slots - 1 < 63 || blocks > part->blocks ||
      (index == 0 && shard->first) || (index == part->shards - 1 && blocks != part->blocks)) {
    return BLOOMWIRE_ERROR_MALFORMED;
  }
  return BLOOMWIRE_OK;
}

BWI_INLINE uint32_t bwi_scale(uint64_t fraction, uint32_t range) {
  return BWI_U32(bwi_multiply32(BWI_U32(fraction >> 32), range) >> 32);
}

BWI_INLINE int bwi_probe_part(const bloomwire_inline *f, unsigned number, uint64_t digest) {
  const bwi_part *const part = &f->parts[number];
  bwi_shard shard;
  const int status = bwi_read_shard(f, part, bwi_scale(digest, part->shards), &shard);
  if (status) return status;
  if (!shard.slots) return BLOOMWIRE_ABSENT;

  uint64_t h = digest + bwi_times(256 * number + shard.seed + 1, BWI_GOLDEN);
  h = bwi_times(h ^ h >> 30, 0xbf58476d1ce4e5b9ULL);
  h = bwi_times(h ^ h >> 27, 0x94d049bb133111ebULL);
  h ^= h >> 31;
  uint32_t place = bwi_scale(h, shard.slots);
  place = place < 32 ? 0 : place - 32;
  const uint64_t slot = shard.first + (place < shard.slots - 64 ? place : shard.slots - 64);

  /* The key's 64 coefficients, moved up to its slot, lie over three 32-bit halves of a column's
   * words in this block and the next. */
  const uint64_t coefficients = bwi_swap(bwi_times(h, BWI_STEP)) | 1;
  const uint32_t low = BWI_U32(coefficients), high = BWI_U32(coefficients >> 32);
  const unsigned shift = BWI_AS(unsigned, slot % 32), first = BWI_AS(unsigned, slot % 64 / 32);
  const uint32_t over[3] = {low << shift, high << shift | low >> 1 >> (31 - shift),
                            high >> 1 >> (31 - shift)};

  const uint32_t block = BWI_U32(slot / 64), wide = block >= part->narrow;
  const uint32_t width = part->columns + wide;
  bwi_offset at = BWI_AS(bwi_offset, block) * part->columns + (wide ? block - part->narrow : 0);
  at = part->words + 8 * at;
  for (uint32_t column = 0; column < width; column++, at += 8, h >>= 1) {
    uint32_t met = 0;
    for (unsigned half = first; half < first + 3; half++) {
      uint8_t buffer[4];
      /* A half that no coefficient meets may lie past the end. */
      if (!over[half - first]) continue;
      const uint8_t *const bits = bwi_fetch(f, at + 8 * width * (half / 2) + half % 2 * 4, buffer, 4);
      if (!bits) return BLOOMWIRE_ERROR_IO;
      met ^= bwi_load32(bits) & over[half - first];
    }
    for (int span = 16; span > 0; span /= 2) met ^= met >> span;
    if ((met ^ h) & 1) return BLOOMWIRE_ABSENT;
  }
  return BLOOMWIRE_MAYBE;
}

BWI_INLINE int bwi_probe(const bloomwire_inline *f, uint8_t *to, uint64_t digest) {
  if (BWI_IS(f, BLOCKED)) return bwi_probe_blocked(f, to, digest);
  if (BWI_IS(f, CLASSIC)) return bwi_probe_classic(f, to, digest);
  int answer = BLOOMWIRE_MAYBE;
  for (unsigned number = 0; number < f->part_count && answer == BLOOMWIRE_MAYBE; number++) {
    answer = bwi_probe_part(f, number, digest);
  }
  return answer;
}

/* Takes in a static filter's records, and checks its tables. */
BWI_INLINE int bwi_read_parts(bloomwire_inline *f) {
  bwi_offset at = 0;
  for (f->part_count = 0; at < f->size; f->part_count++) {
    uint8_t buffer[16];
    if (f->part_count == 2 || f->size - at < 16) return BLOOMWIRE_ERROR_MALFORMED;
    const uint8_t *const record = bwi_fetch(f, at, buffer, 16);
    if (!record) return BLOOMWIRE_ERROR_IO;
    bwi_part *const part = &f->parts[f->part_count];
    part->shards = bwi_load32(record);
    part->blocks = bwi_load32(record + 4);
    part->narrow = bwi_load32(record + 8);
    part->columns = bwi_load32(record + 12);
    /* Both are counts of 8-byte words. The table's is ceil(6 (shards + 1) / 8). */
    const uint32_t table = part->shards + 1 - BWI_U32((BWI_U64(part->shards) + 1) / 4);
    const uint64_t words = bwi_multiply32(part->blocks, part->columns + 1) - part->narrow;
    if (!part->shards || part->narrow > part->blocks || part->columns > 63 ||
        table + words > (f->size - at - 16) / 8) {
      return BLOOMWIRE_ERROR_MALFORMED;
    }
    part->table = at + 16;
    part->words = part->table + 8 * BWI_AS(bwi_offset, table);
    at = part->words + 8 * BWI_AS(bwi_offset, words);
    for (uint32_t index = 0; index < part->shards; index++) {
      bwi_shard shard;
      const int status = bwi_read_shard(f, part, index, &shard);
      if (status) return status;
    }
  }
  return f->hashes == f->parts[0].columns + 1 ? BLOOMWIRE_OK : BLOOMWIRE_ERROR_MALFORMED;
}

/* Checks that the payload, and the header's cells and hashes, suit the kind. */
BWI_INLINE int bwi_check_payload(bloomwire_inline *f) {
  const uint64_t cells = f->cells;
  const unsigned hashes = f->hashes;
  int fits = cells == BWI_U64(f->size) * 8;
  if (BWI_IS(f, BLOCKED)) {
    fits = fits && (hashes == 4 || hashes == 8 || hashes == 16) && f->size % 64 == 0 &&
           cells >> 41 == 0;
  } else if (BWI_IS(f, CLASSIC)) {
    fits = hashes - 1 < 64 && (cells + 63) / 64 * 8 == f->size;
  }
  if (!fits || !f->size) return BLOOMWIRE_ERROR_MALFORMED;
  return BWI_IS(f, STATIC) ? bwi_read_parts(f) : BLOOMWIRE_OK;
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
      !(BWI_READS(CLASSIC) && f->kind == BLOOMWIRE_KIND_CLASSIC)) {
    return BLOOMWIRE_ERROR_MISMATCH_KIND;
  }
  if (!(BWI_KNOWS(SIPHASH13) && f->hash == BLOOMWIRE_HASH_SIPHASH13) &&
      !(BWI_KNOWS(MIX64) && f->hash == BLOOMWIRE_HASH_MIX64)) {
    return BLOOMWIRE_ERROR_MISMATCH_HASH;
  }
  return BLOOMWIRE_OK;
}

/* The last step of opening. */
BWI_INLINE int bwi_finish(bloomwire_inline *f) {
  const int status = bwi_check_payload(f);
  if (status) return status;
  if (BWI_FAST && BWI_IS(f, BLOCKED) && BWI_USES(f, MIX64) && f->hashes == 8 && !f->read) {
    f->lines = f->bytes + f->start;
    f->lines_to_read = BWI_AS(size_t, f->size / 64);
    f->lines_to_write = f->writable ? f->lines_to_read : 0;
  }
  f->is_open = 1;
  return BLOOMWIRE_OK;
}

/* Takes in a header, whose fields are at the offsets that docs/format.md gives. */
BWI_INLINE int bwi_read_header(bloomwire_inline *f, const uint8_t *header, const uint8_t *secret) {
  static const uint8_t probe[] = "bloomwire-secret";
  if (header[4] != 1) return BLOOMWIRE_ERROR_UNKNOWN_VERSION;
  /* This is what remains of any bytes that are followed by their CRC. */
  if (bwi_crc(0xffffffff, header, 64) != 0xdebb20e3) return BLOOMWIRE_ERROR_HEADER_CHECKSUM;
  f->kind = header[5];
  f->hash = header[6];
  f->flags = header[7];
  f->hashes = header[8];
  f->prefix = bwi_load16(header + 12);
  f->key_length = bwi_load16(header + 14);
  f->cells = bwi_load48(header + 16);
  const int status = bwi_check_names(f);
  if (status) return status;
  if (f->flags > 15) return BLOOMWIRE_ERROR_UNKNOWN_FLAGS;
  if (header[10] > 2) return BLOOMWIRE_ERROR_UNKNOWN_KEY_TYPE;

  /* Doubles from +0 to 1 are ordered like their bits. */
  if (header[9] | header[11] || bwi_load64(header + 40) > 0x3ff0000000000000ULL ||
      (BWI_USES(f, MIX64) ? f->flags || f->prefix || f->key_length != 8
                          : f->flags >= (BWI_NFC | BWI_CASELESS))) {
    return BLOOMWIRE_ERROR_MALFORMED;
  }
  const uint32_t check = bwi_load32(header + 36);
  bwi_set_seed(f, bwi_load64(header + 48), secret);
  if (BWI_USES(f, MIX64) || !(f->flags & BWI_SECRET)) {
    if (check) return BLOOMWIRE_ERROR_MALFORMED;
    return secret ? BLOOMWIRE_ERROR_WRONG_SECRET : BLOOMWIRE_OK;
  }
  if (!secret) return BLOOMWIRE_ERROR_SECRET_REQUIRED;
  return BWI_U32(bwi_siphash_of(f, probe, 16)) == check ? BLOOMWIRE_OK
                                                        : BLOOMWIRE_ERROR_WRONG_SECRET;
}

/* Checks the file that `bytes` or `read` stands for, which has at most `len` bytes. */
BWI_INLINE int bwi_open(bloomwire_inline *f, bwi_offset len, const uint8_t *secret) {
  uint8_t buffer[64];
  f->start = 0;
  const uint8_t *const header = bwi_fetch(f, 0, buffer, 64);
  if (!header) return BLOOMWIRE_ERROR_IO;
  for (unsigned at = 0; at < 4 && at < len; at++) {
    if (header[at] != BWI_AS(uint8_t, 0x574d4c42UL >> 8 * at)) return BLOOMWIRE_ERROR_NOT_A_FILTER;
  }
  if (len < 64) return BLOOMWIRE_ERROR_TRUNCATED;
  const int status = bwi_read_header(f, header, secret);
  if (status) return status;

  const bwi_offset start = (BWI_U32(bwi_load16(header + 22)) + 127) / 64 * 64;
  const uint64_t size = bwi_load48(header + 24);
  if (start + size > len) return f->read ? BLOOMWIRE_ERROR_TOO_LARGE : BLOOMWIRE_ERROR_TRUNCATED;
  f->size = BWI_AS(bwi_offset, size);
  const uint32_t expected = ~bwi_load32(header + 56);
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
  return bwi_finish(f);
}

/* ---- Calls on any filter ---- */

BWI_CALLED int bwi_contains(const bloomwire_inline *f, const uint8_t *key, size_t len) {
  uint64_t digest = 0;
  const int status = bwi_digest(f, key, len, &digest);
  return status ? status : bwi_probe(f, BWI_NULL, digest);
}

BWI_CALLED int bwi_insert(bloomwire_inline *f, const uint8_t *key, size_t len, int is_integer) {
  uint64_t digest = 0;
  if (!f || !f->is_open) return BLOOMWIRE_ERROR_INVALID_HANDLE;
  if (!f->writable) return BLOOMWIRE_ERROR_READ_ONLY;
  if (f->flags > BWI_SECRET && (is_integer || f->holds_integers)) {
    return BLOOMWIRE_ERROR_INTEGER_AS_TEXT;
  }
  const int status = bwi_digest(f, key, len, &digest);
  return status ? status : bwi_probe(f, f->writable, digest);
}

BWI_INLINE void bwi_store64(uint8_t bytes[8], uint64_t value) {
  for (int at = 0; at < 8; at++, value >>= 8) bytes[at] = BWI_AS(uint8_t, value);
}

BWI_CALLED int bwi_contains_u64(const bloomwire_inline *f, uint64_t key) {
  uint8_t bytes[8];
  if (f && f->is_open && BWI_USES(f, MIX64)) {
    return bwi_probe(f, BWI_NULL, bwi_mix64(f->state[0], key));
  }
  if (!BWI_KNOWS(SIPHASH13)) return BLOOMWIRE_ERROR_INVALID_HANDLE;
  bwi_store64(bytes, key);
  return bwi_contains(f, bytes, 8);
}

BWI_CALLED int bwi_insert_u64(bloomwire_inline *f, uint64_t key) {
  uint8_t bytes[8];
  bwi_store64(bytes, key);
  return bwi_insert(f, bytes, 8, 1);
}

/* ---- For users ---- */

/* Checks a file and queries it in place, at any alignment. `file` is borrowed for the filter's
 * life, and must not change. Bytes after the file's end are ignored. `secret` is NULL or
 * BLOOMWIRE_SECRET_BYTES bytes. On a 64-bit CPU this takes 9 KiB of stack. */
BWI_MUST_USE static inline int bloomwire_inline_open(bloomwire_inline *f, const void *file,
                                                     size_t len, const uint8_t *secret) {
  const bwi_offset most = ~BWI_AS(bwi_offset, 0);
  const size_t limit = BWI_AS(size_t, most);
  if (!f) return BLOOMWIRE_ERROR_INVALID_HANDLE;
  bwi_close(f);
  if (!file) return len ? BLOOMWIRE_ERROR_INVALID_ARGUMENT : BLOOMWIRE_ERROR_TRUNCATED;
  f->bytes = BWI_AS(const uint8_t *, file);
  f->read = BWI_NULL;
  return bwi_open(f, BWI_AS(bwi_offset, len < limit ? len : limit), secret);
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
  return bwi_open(f, ~BWI_AS(bwi_offset, 0), secret);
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
  if (!file) return len ? BLOOMWIRE_ERROR_INVALID_ARGUMENT : BLOOMWIRE_ERROR_TRUNCATED;
  f->bytes = BWI_NULL;
  f->read = bwi_read_progmem;
  f->context = (void *)file;
  const int status = bwi_open(f, len, secret);
  return status == BLOOMWIRE_ERROR_TOO_LARGE ? BLOOMWIRE_ERROR_TRUNCATED : status;
}
#endif

/* BLOOMWIRE_ABSENT, BLOOMWIRE_MAYBE or an error. If the filter has Unicode rules, a key that is
 * not ASCII gives BLOOMWIRE_ERROR_NO_UNICODE. */
BWI_MUST_USE BWI_INLINE int bloomwire_inline_contains(const bloomwire_inline *f, const void *key,
                                                      size_t len) {
  return bwi_contains(f, BWI_AS(const uint8_t *, key), len);
}

/* bloomwire_inline_contains for an integer, which is its 8 little-endian bytes. */
BWI_MUST_USE BWI_INLINE int bloomwire_inline_contains_u64(const bloomwire_inline *f, uint64_t key) {
  if (BWI_FAST && BWI_LIKELY(f && f->lines_to_read)) {
    const uint64_t digest = bwi_mix64(f->state[0], key);
    const bwi_offset at = bwi_line_at(digest, BWI_AS(bwi_offset, f->lines_to_read));
    return bwi_probe8(f->lines + at, BWI_NULL, BWI_U32(digest));
  }
  return bwi_contains_u64(f, key);
}

/* Inserts into a filter from bloomwire_inline_borrow; any other is read-only. Returns
 * BLOOMWIRE_ABSENT if the key is new, BLOOMWIRE_MAYBE if it may not be, or an error. It must be
 * the only call on the filter. */
BWI_INLINE int bloomwire_inline_insert(bloomwire_inline *f, const void *key, size_t len) {
  return bwi_insert(f, BWI_AS(const uint8_t *, key), len, 0);
}

/* bloomwire_inline_insert for an integer. */
BWI_INLINE int bloomwire_inline_insert_u64(bloomwire_inline *f, uint64_t key) {
  if (BWI_FAST && BWI_LIKELY(f && f->lines_to_write)) {
    const uint64_t digest = bwi_mix64(f->state[0], key);
    uint8_t *const line = f->writable + bwi_line_at(digest, BWI_AS(bwi_offset, f->lines_to_write));
    BWI_ASSUME(line);
    return bwi_probe8(line, line, BWI_U32(digest));
  }
  return bwi_insert_u64(f, key);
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
  if (info.payload_len == 0) return BLOOMWIRE_ERROR_UNSUPPORTED;
  if (info.has_secret && !secret) return BLOOMWIRE_ERROR_SECRET_REQUIRED;

  /* The library keeps its secret, but can compare it. */
  options.hash = info.hash;
  options.ignore_case = info.ignore_case;
  options.prefix = info.prefix;
  options.key_length = info.key_length;
  options.key_type = info.key_type;
  options.unicode = info.unicode;
  options.seed = info.seed;
  options.secret = secret;
  if (secret && (bloomwire_hasher_init(&given, &options) || bloomwire_hasher_of(&own, handle) ||
                 bloomwire_hasher_compare(&given, &own))) {
    return BLOOMWIRE_ERROR_WRONG_SECRET;
  }

  f->flags = BWI_AS(uint8_t, (info.ignore_case ? 1u : 0u) * BWI_IGNORE_CASE + info.unicode * BWI_NFC);
  f->holds_integers = info.key_type == BLOOMWIRE_KEY_TYPE_INT;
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
  return bwi_finish(f);
}

#endif
