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
