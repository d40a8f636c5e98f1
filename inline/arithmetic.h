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
