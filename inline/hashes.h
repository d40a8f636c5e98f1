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
