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
