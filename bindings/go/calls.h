/* One entry for each family of the library's functions. Go may not pass C a pointer to a pointer,
 * so structs that hold one are filled in here. Byte pointers are typed, which spares them the check
 * that cgo makes of the whole object behind a void pointer. */

#include <bloomwire.h>

enum { OP_CONTAINS, OP_INSERT, OP_REMOVE, OP_COUNT, OP_CONTAINS_PREFIX };
enum { FORM_BYTES, FORM_INTEGER, FORM_DIGEST };

#define BY_FORM(name, handle, ...)                                                 \
  (form == FORM_BYTES     ? name(handle, key, (size_t)word, ##__VA_ARGS__)         \
   : form == FORM_INTEGER ? name##_u64(handle, word, ##__VA_ARGS__)                \
                          : name##_digest(handle, (bloomwire_digest){word}, ##__VA_ARGS__))

/* `word` is the key's length, or else the integer or the digest. */
static inline int64_t probe(bloomwire_filter *filter, int op, int form, const uint8_t *key, uint64_t word) {
  if (op == OP_CONTAINS) return BY_FORM(bloomwire_contains, filter);
  if (op == OP_INSERT) return BY_FORM(bloomwire_insert, filter);
  if (op == OP_REMOVE) return BY_FORM(bloomwire_remove, filter);
  if (op == OP_CONTAINS_PREFIX) return bloomwire_contains_prefix(filter, key, (size_t)word);
  uint32_t count;
  bloomwire_status status = BY_FORM(bloomwire_count, filter, &count);
  return status < 0 ? status : (int64_t)count;
}

static inline int64_t probe_shared(const bloomwire_concurrent *filter, int op, int form, const uint8_t *key, uint64_t word) {
  return op == OP_CONTAINS ? BY_FORM(bloomwire_concurrent_contains, filter) : BY_FORM(bloomwire_concurrent_insert, filter);
}

static inline bloomwire_status digest_of(const bloomwire_hasher *hasher, int form, const uint8_t *key, uint64_t word,
                                         bloomwire_digest *out) {
  return form == FORM_BYTES ? bloomwire_hasher_digest(hasher, key, (size_t)word, out)
                            : bloomwire_hasher_digest_u64(hasher, word, out);
}

typedef struct {
  uint32_t layout;
  size_t count, len;
} shape;

#define KEYS (&(bloomwire_keys){s.layout, s.count, data, s.len, offsets})

static inline bloomwire_status batch(bloomwire_filter *filter, int op, shape s, const uint8_t *data,
                                     const uint8_t *offsets, uint8_t *out) {
  return op == OP_CONTAINS ? bloomwire_contains_batch(filter, KEYS, out) : bloomwire_insert_batch(filter, KEYS, out);
}

static inline bloomwire_status batch_shared(const bloomwire_concurrent *filter, int op, shape s, const uint8_t *data,
                                            const uint8_t *offsets, uint8_t *out) {
  return op == OP_CONTAINS ? bloomwire_concurrent_contains_batch(filter, KEYS, out)
         : out != NULL     ? bloomwire_concurrent_insert_batch_reporting(filter, KEYS, out)
                           : bloomwire_concurrent_insert_batch(filter, KEYS);
}

static inline bloomwire_status builder_batch(bloomwire_builder *builder, int exclude, shape s, const uint8_t *data,
                                             const uint8_t *offsets) {
  return exclude ? bloomwire_builder_exclude_batch(builder, KEYS) : bloomwire_builder_insert_batch(builder, KEYS);
}

static inline bloomwire_status digest_batch(const bloomwire_hasher *hasher, shape s, const uint8_t *data,
                                            const uint8_t *offsets, bloomwire_digest *out) {
  return bloomwire_hasher_digest_batch(hasher, KEYS, out);
}

static inline bloomwire_status contains_at(const bloomwire_filter *filter, int form, const uint8_t *key, uint64_t word,
                                           uint64_t now) {
  return BY_FORM(bloomwire_contains_at, filter, now);
}

static inline bloomwire_status from_bytes(bloomwire_filter *filter, const uint8_t *file, size_t len, const uint8_t *secret) {
  return bloomwire_from_bytes(filter, file, len, secret);
}

static inline bloomwire_status set_metadata(bloomwire_filter *filter, const uint8_t *metadata, size_t len) {
  return bloomwire_set_metadata(filter, metadata, len);
}

static inline bloomwire_status take_bare(bloomwire_filter *filter, int unite, const uint8_t *bare, size_t len) {
  return unite ? bloomwire_union_bare(filter, bare, len) : bloomwire_read_bare(filter, bare, len);
}

static inline bloomwire_status verify_signature(const uint8_t *file, size_t len, const uint8_t *key, size_t key_len, uint64_t *serial) {
  return bloomwire_verify_signature(file, len, key, key_len, serial);
}

static inline bloomwire_status peek_serial(const uint8_t *file, size_t len, uint64_t *serial) {
  return bloomwire_peek_serial(file, len, serial);
}

/* The library may give any address with no bytes, and Go's runtime aborts at a pointer such as 1. */
static inline bloomwire_status get_info(const bloomwire_filter *filter, bloomwire_info *out) {
  bloomwire_info info = BLOOMWIRE_INFO_INIT;
  bloomwire_status status = bloomwire_get_info(filter, &info);
  info.payload = NULL;
  if (info.metadata_len == 0) info.metadata = NULL;
  *out = info;
  return status;
}

static inline bloomwire_status get_shared_info(const bloomwire_concurrent *filter, bloomwire_info *out) {
  bloomwire_info info = BLOOMWIRE_INFO_INIT;
  bloomwire_status status = bloomwire_concurrent_get_info(filter, &info);
  info.payload = info.metadata = NULL;
  *out = info;
  return status;
}
