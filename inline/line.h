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
