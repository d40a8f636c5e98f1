/* This part needs the library, and appears if bloomwire.h was included first. */
#if defined(BLOOMWIRE_H) && !defined(BWI_BORROWS)
#define BWI_BORROWS

/* Shares the bits of a library handle, so that each sees the other's inserts. `secret` is the one
 * that the handle was given. Borrow again after folding the handle, setting its metadata or
 * moving it to other memory, and do not use `f` once the handle is freed. */
BWI_MUST_USE static inline int bloomwire_inline_borrow(bloomwire_inline *f,
                                                       bloomwire_filter *handle,
                                                       const uint8_t *secret) {
  bloomwire_info info = BLOOMWIRE_INFO_INIT;
  bloomwire_options options = BLOOMWIRE_OPTIONS_INIT;
  bloomwire_hasher given, own;
  if (!f) return BLOOMWIRE_ERROR_INVALID_HANDLE;
  bwi_close(f);
  int status = bloomwire_get_info(handle, &info);
  if (status) return status;
  f->kind = BWI_AS(uint8_t, info.geometry.kind);
  f->hash = BWI_AS(uint8_t, info.hash);
  if ((status = bwi_check_names(f)) != BLOOMWIRE_OK) return status;
  if (BWI_IS(f, WINDOW)) return BLOOMWIRE_ERROR_MISMATCH_KIND;
  if (info.key_type > BLOOMWIRE_KEY_TYPE_INT) return BLOOMWIRE_ERROR_BLOCKLIST_UNSUPPORTED;
  if (info.payload_len == 0) return BLOOMWIRE_ERROR_UNSUPPORTED;
  if (info.has_secret && !secret) return BLOOMWIRE_ERROR_SECRET_REQUIRED;

  /* The library keeps its secret, but can compare it. */
  options.hash = info.hash;
  options.ignore_case = info.ignore_case;
  options.prefix = info.prefix;
  options.key_length = info.key_length;
  options.key_type = info.key_type;
  options.unicode = info.unicode;
  options.verbatim = info.verbatim;
  options.seed = info.seed;
  options.secret = secret;
  if (secret && (bloomwire_hasher_init(&given, &options) || bloomwire_hasher_of(&own, handle) ||
                 bloomwire_hasher_compare(&given, &own))) {
    return BLOOMWIRE_ERROR_WRONG_SECRET;
  }

  f->flags = BWI_AS(uint8_t, info.unicode * BWI_NFC);
  if (secret) f->flags |= BWI_SECRET;
  if (info.ignore_case) f->flags |= BWI_IGNORE_CASE;
  if (!info.verbatim) f->flags |= BWI_SPELLINGS;
  f->key_type = BWI_AS(uint8_t, info.key_type);
  f->generations = 0;
  f->hashes = BWI_AS(uint8_t, info.geometry.hashes);
  f->prefix = BWI_AS(uint16_t, info.prefix);
  f->key_length = BWI_AS(uint16_t, info.key_length);
  f->cells = info.geometry.cells;
  bwi_set_seed(f, info.seed, secret);
  f->bytes = BWI_AS(const uint8_t *, info.payload);
  f->read = BWI_NULL;
  f->start = 0;
  f->size = BWI_AS(bwi_offset, info.payload_len);

  /* An empty batch shows whether the handle may change. */
  const bloomwire_keys none = bloomwire_keys_digests(BWI_NULL, 0);
  status = BWI_IS(f, STATIC) ? BLOOMWIRE_ERROR_READ_ONLY
                             : bloomwire_insert_batch(handle, &none, BWI_NULL);
  if (status == BLOOMWIRE_OK || status == BLOOMWIRE_ERROR_INTEGER_AS_TEXT) {
    union {
      const uint8_t *shared;
      uint8_t *own;
    } payload = {f->bytes};
    f->writable = payload.own;
  }
  return bwi_finish(f, 0);
}

#endif
