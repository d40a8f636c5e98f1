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
