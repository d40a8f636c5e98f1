/* ---- From a key to a digest ---- */

/* What a filter asks of a key before the text rules: nothing, that it is not given as an integer,
 * that it is not 8 digits, or that it becomes what it spells. */
enum { BWI_AS_GIVEN, BWI_NO_INTEGERS, BWI_NO_DIGITS, BWI_JOINED };

BWI_INLINE uint8_t bwi_form(const bloomwire_inline *f) {
  const int has_text_rule = (f->flags & BWI_TEXT_FLAGS) | f->prefix;
  if (f->flags & BWI_SPELLINGS) return has_text_rule ? BWI_NO_INTEGERS : BWI_JOINED;
  return f->key_type >= BLOOMWIRE_KEY_TYPE_INT ? BWI_NO_DIGITS : BWI_AS_GIVEN;
}

BWI_INLINE int bwi_fits(const bloomwire_inline *f, size_t len) {
  return !f->key_length || len == f->key_length;
}

/* Applies the text rules, and hashes what they leave with SipHash. */
BWI_INLINE int bwi_digest_text(const bloomwire_inline *f, const uint8_t *key, size_t len,
                               uint64_t *digest) {
  if (f->flags & (BWI_NFC | BWI_CASELESS)) {
    /* Only ASCII needs no tables. A mark beyond the prefix can change a letter within it. */
    for (size_t at = 0; at < len; at++) {
      if (key[at] > 127) return BLOOMWIRE_ERROR_NO_UNICODE;
    }
  }
  if (f->prefix && len > f->prefix) len = f->prefix;
  *digest = bwi_siphash_of(f, key, len);
  return BLOOMWIRE_OK;
}

/* Moves `key` and `len` to what they spell, in `rooms`, and applies the length rule. */
BWI_INLINE int bwi_respell(const bloomwire_inline *f, const uint8_t **key, size_t *len,
                           uint8_t rooms[2 * BWI_ROOM]) {
  int fits = bwi_fits(f, *len);
  if (!fits && f->key_type == BLOOMWIRE_KEY_TYPE_HEX) return BLOOMWIRE_ERROR_KEY_LENGTH;
  for (unsigned at = 0; bwi_step(f, key, len, rooms + at); at ^= BWI_ROOM) {
    if (*len > BWI_LONGEST) return BLOOMWIRE_ERROR_KEY_LENGTH;
    fits |= *len == f->key_length;
  }
  return fits ? BLOOMWIRE_OK : BLOOMWIRE_ERROR_KEY_LENGTH;
}

/* Without the parsers: an error if bwi_digest may have hashed the wrong spelling. */
BWI_INLINE int bwi_check_unparsed(const bloomwire_inline *f, const uint8_t *key, size_t len) {
  if (!BWI_SCORES || f->form < BWI_NO_DIGITS || !len) return BLOOMWIRE_OK;
  const uint32_t score = bwi_score(f, key, len);
  const int is_plain = f->form == BWI_JOINED ? score - 1 < BWI_SPELLED - 1 : score || len != 8;
  return is_plain ? BLOOMWIRE_OK : BLOOMWIRE_ERROR_AMBIGUOUS_KEY;
}

/* The digest of bytes, for an open filter. */
BWI_INLINE int bwi_digest(const bloomwire_inline *f, const uint8_t *key, size_t len,
                          uint64_t *digest) {
  uint8_t rooms[2 * BWI_ROOM];
  if (!key && len) return BLOOMWIRE_ERROR_INVALID_ARGUMENT;
  if (BLOOMWIRE_INLINE_SPELLINGS && !BWI_USES(f, MIX64) && f->form == BWI_JOINED) {
    const int status = bwi_respell(f, &key, &len, rooms);
    if (status) return status;
  } else if (!bwi_fits(f, len)) {
    return BLOOMWIRE_ERROR_KEY_LENGTH;
  } else if ((BWI_USES(f, MIX64) || (!BWI_SCORES && f->form == BWI_NO_DIGITS)) && len == 8 &&
             bwi_is_ambiguous(key)) {
    return BLOOMWIRE_ERROR_AMBIGUOUS_KEY;
  }
  if (!BWI_USES(f, MIX64)) return bwi_digest_text(f, key, len, digest);
  *digest = bwi_mix64(f->state[0], bwi_load64(key));
  return BLOOMWIRE_OK;
}

/* The digest of an integer, for an open filter. A small CPU links no parser for it. */
BWI_INLINE int bwi_digest_u64(const bloomwire_inline *f, uint64_t key, uint64_t *digest) {
  uint8_t bytes[8];
  if (BWI_USES(f, MIX64)) {
    *digest = bwi_mix64(f->state[0], key);
    return BLOOMWIRE_OK;
  }
  bwi_store(bytes, 8, key);
  if (f->form == BWI_NO_INTEGERS) return BLOOMWIRE_ERROR_INTEGER_AS_TEXT;
  if (f->form == BWI_JOINED && bwi_may_be_spelling_u64(key)) {
    if (BWI_FAST && BLOOMWIRE_INLINE_SPELLINGS) return bwi_digest(f, bytes, 8, digest);
    return BLOOMWIRE_ERROR_AMBIGUOUS_KEY;
  }
  return bwi_fits(f, 8) ? bwi_digest_text(f, bytes, 8, digest) : BLOOMWIRE_ERROR_KEY_LENGTH;
}
