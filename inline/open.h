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
