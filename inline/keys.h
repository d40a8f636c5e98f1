/* ---- From a key to a digest ---- */

/* Whether a key becomes what it spells: the flag says so, and there is no text rule. */
BWI_INLINE int bwi_joins(const bloomwire_inline *f) {
  return (f->flags & (BWI_SPELLINGS | BWI_TEXT_FLAGS)) == BWI_SPELLINGS && !f->prefix;
}

/* Whether a text rule keeps an integer and its text apart, though the flag is set. */
BWI_INLINE int bwi_refuses_integers(const bloomwire_inline *f) {
  return f->flags & BWI_SPELLINGS && !bwi_joins(f);
}

/* Whether 8 digits would be hashed as an integer's bytes. */
BWI_INLINE int bwi_refuses_digits(const bloomwire_inline *f) {
  return !(f->flags & BWI_SPELLINGS) && f->key_type == BLOOMWIRE_KEY_TYPE_INT;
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
  if (!BWI_SCORES || !len) return BLOOMWIRE_OK;
  const uint32_t score = bwi_score(f, key, len);
  if (score != BWI_DECIMAL && score < BWI_SPELLED) return BLOOMWIRE_OK;
  if (bwi_joins(f)) return BLOOMWIRE_ERROR_NO_SPELLINGS;
  const int is_ambiguous = score == BWI_DECIMAL && len == 8 && bwi_refuses_digits(f);
  return is_ambiguous ? BLOOMWIRE_ERROR_AMBIGUOUS_KEY : BLOOMWIRE_OK;
}

/* The digest of bytes, for an open filter. */
BWI_INLINE int bwi_digest(const bloomwire_inline *f, const uint8_t *key, size_t len,
                          uint64_t *digest) {
  uint8_t rooms[2 * BWI_ROOM];
  if (!key && len) return BLOOMWIRE_ERROR_INVALID_ARGUMENT;
  if (BLOOMWIRE_INLINE_SPELLINGS && !BWI_USES(f, MIX64) && bwi_joins(f)) {
    const int status = bwi_respell(f, &key, &len, rooms);
    if (status) return status;
  } else if (!bwi_fits(f, len)) {
    return BLOOMWIRE_ERROR_KEY_LENGTH;
  } else if ((BWI_USES(f, MIX64) || (!BWI_SCORES && bwi_refuses_digits(f))) && len == 8 &&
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
  if (bwi_refuses_integers(f)) return BLOOMWIRE_ERROR_INTEGER_AS_TEXT;
  if (bwi_joins(f) && bwi_may_be_spelling_u64(key)) {
    if (BWI_FAST && BLOOMWIRE_INLINE_SPELLINGS) return bwi_digest(f, bytes, 8, digest);
    return BLOOMWIRE_ERROR_NO_SPELLINGS;
  }
  return bwi_fits(f, 8) ? bwi_digest_text(f, bytes, 8, digest) : BLOOMWIRE_ERROR_KEY_LENGTH;
}
