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
