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
