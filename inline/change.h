/* ---- Changing a filter ---- */

/* These calls take a filter from bloomwire_inline_init, _resume or _borrow; any other is read-only.
 * Each must be the only call on its filter. */

BWI_INLINE int bwi_check_writable(const bloomwire_inline *f) {
  if (!f || !f->is_open) return BLOOMWIRE_ERROR_INVALID_HANDLE;
  if (BWI_LISTS(f)) return BLOOMWIRE_ERROR_BLOCKLIST_UNSUPPORTED;
  return f->writable ? BLOOMWIRE_OK : BLOOMWIRE_ERROR_READ_ONLY;
}

BWI_INLINE void bwi_zero(uint8_t *bytes, bwi_offset len) {
  for (; len > 0; len--) *bytes++ = 0;
}

BWI_INLINE void bwi_turn(const bloomwire_inline *f) {
  uint8_t *const record = f->writable;
  if (++record[0] == f->generations) record[0] = 0;
  bwi_zero(record + BWI_AT_COUNT, 8);
  bwi_zero(record + bwi_generation_at(f, record[0]), BWI_AS(bwi_offset, bwi_array_bytes(f->cells)));
}

BWI_CALLED int bwi_insert_digest(const bloomwire_inline *f, uint64_t digest) {
  uint8_t *const payload = f->writable;
  if (BWI_IS(f, BLOCKED)) return bwi_probe_blocked(f, payload, digest);
  if (!BWI_IS(f, WINDOW)) return bwi_probe_classic(f, payload, 0, digest);

  const int answer = bwi_query(f, digest);
  uint8_t *const count = payload + BWI_AT_COUNT;
  if (bwi_times(bwi_load64(count), f->generations - 1u) >= bwi_load48(f->bytes + BWI_AT_CAPACITY)) {
    bwi_turn(f);
  }
  bwi_store64(count, bwi_load64(count) + 1);
  bwi_probe_classic(f, payload, bwi_generation_at(f, payload[0]), digest);
  return answer;
}

/* Rules for text would make many integers one key. */
BWI_INLINE int bwi_admit(const bloomwire_inline *f, int is_integer) {
  const int status = bwi_check_writable(f);
  if (status || BWI_USES(f, MIX64)) return status;
  const int is_for_text = f->flags & BWI_TEXT_FLAGS || bwi_refuses_integers(f);
  is_integer |= f->key_type == BLOOMWIRE_KEY_TYPE_INT;
  return is_for_text && is_integer ? BLOOMWIRE_ERROR_INTEGER_AS_TEXT : BLOOMWIRE_OK;
}

BWI_CALLED int bwi_insert(bloomwire_inline *f, const uint8_t *key, size_t len) {
  uint64_t digest = 0;
  int status = bwi_admit(f, 0);
  if (!status) status = bwi_digest(f, key, len, &digest);
  if (!status) status = bwi_check_unparsed(f, key, len);
  return status ? status : bwi_insert_digest(f, digest);
}

BWI_CALLED int bwi_insert_u64(bloomwire_inline *f, uint64_t key) {
  uint64_t digest = 0;
  int status = bwi_admit(f, 1);
  if (!status) status = bwi_digest_u64(f, key, &digest);
  return status ? status : bwi_insert_digest(f, digest);
}

/* Adds a key. Returns BLOOMWIRE_ABSENT if it is new, BLOOMWIRE_MAYBE if it may not be, or an
 * error. */
BWI_MUST_USE BWI_INLINE int bloomwire_inline_insert(bloomwire_inline *f, const void *key,
                                                    size_t len) {
  return bwi_insert(f, BWI_AS(const uint8_t *, key), len);
}

/* bloomwire_inline_insert for an integer. */
BWI_MUST_USE BWI_INLINE int bloomwire_inline_insert_u64(bloomwire_inline *f, uint64_t key) {
  if (BWI_FAST && BWI_LIKELY(f && f->lines_to_write)) {
    const uint64_t digest = bwi_mix64(f->state[0], key);
    uint8_t *const line = f->writable + bwi_line_at(digest, BWI_AS(bwi_offset, f->lines_to_write));
    BWI_ASSUME(line);
    return bwi_probe8(line, line, BWI_U32(digest));
  }
  return bwi_insert_u64(f, key);
}

/* Forgets every key. */
BWI_MUST_USE static inline int bloomwire_inline_clear(bloomwire_inline *f) {
  const int status = bwi_check_writable(f);
  if (!status) bwi_zero(f->writable, f->size);
  return status;
}

/* Has a window forget its oldest generation now. */
BWI_MUST_USE static inline int bloomwire_inline_turn(bloomwire_inline *f) {
  const int status = bwi_check_writable(f);
  if (status) return status;
  if (!BWI_IS(f, WINDOW)) return BLOOMWIRE_ERROR_UNSUPPORTED;
  bwi_turn(f);
  return BLOOMWIRE_OK;
}

/* Integers have 8 bytes, whether or not the header says so. */
BWI_INLINE unsigned bwi_stated_length(const bloomwire_inline *f) {
  return f->key_type == BLOOMWIRE_KEY_TYPE_INT && !f->key_length ? 8 : f->key_length;
}

BWI_INLINE int bwi_check_alike(const bloomwire_inline *a, const bloomwire_inline *b) {
  const unsigned flags = (a->flags ^ b->flags) & (BWI_STAMPED - 1);
  if (a->kind != b->kind) return BLOOMWIRE_ERROR_MISMATCH_KIND;
  if (BWI_IS(a, WINDOW)) return BLOOMWIRE_ERROR_UNSUPPORTED;
  if (a->cells != b->cells) return BLOOMWIRE_ERROR_MISMATCH_SIZE;
  if (a->hashes != b->hashes) return BLOOMWIRE_ERROR_MISMATCH_HASHES;
  if (a->hash != b->hash) return BLOOMWIRE_ERROR_MISMATCH_HASH;
  if (flags & BWI_SECRET || (!BWI_USES(a, MIX64) && a->state[1] != b->state[1])) {
    return BLOOMWIRE_ERROR_MISMATCH_SECRET;
  }
  if (a->state[0] != b->state[0]) return BLOOMWIRE_ERROR_MISMATCH_SEED;
  return flags || a->prefix != b->prefix || a->key_type != b->key_type ||
                 bwi_stated_length(a) != bwi_stated_length(b)
             ? BLOOMWIRE_ERROR_MISMATCH_KEY_RULES
             : BLOOMWIRE_OK;
}

/* Adds the keys of `other`, which may be open in any way. Both must be classic or blocked, and
 * agree in kind, size, hash count and options; the error names what differs. After a failed read,
 * `f` has its own keys and some of the other's. */
BWI_MUST_USE static inline int bloomwire_inline_union(bloomwire_inline *f,
                                                      const bloomwire_inline *other) {
  int status = other && other->is_open ? bwi_check_writable(f) : BLOOMWIRE_ERROR_INVALID_HANDLE;
  if (!status) status = bwi_check_alike(f, other);
  if (status) return status;
  for (bwi_offset at = 0; at < f->size;) {
    uint8_t buffer[64];
    const size_t step = f->size - at < 64 ? BWI_AS(size_t, f->size - at) : 64;
    const uint8_t *const piece = bwi_fetch(other, at, buffer, step);
    if (!piece) return BLOOMWIRE_ERROR_IO;
    for (size_t byte = 0; byte < step; byte++) f->writable[at++] |= piece[byte];
  }
  return BLOOMWIRE_OK;
}
