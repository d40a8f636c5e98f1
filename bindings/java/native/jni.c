/* The functions of Native.java, whose Handle holds a lock around each. Keys are copied out of the
 * Java heap and no array is pinned, so a slow call never holds up the garbage collector. */

#include <bloomwire.h>
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#ifdef _WIN32
#include <windows.h>
#endif

#include "bloomwire_Native.h"

#define NATIVE(result, name, ...) \
  JNIEXPORT result JNICALL Java_bloomwire_Native_##name(JNIEnv *env, jclass type, ##__VA_ARGS__)
#define CODE(name) bloomwire_Native_##name
#define COUNT_OF(array) ((jsize)(sizeof(array) / sizeof *(array)))

/* One of the first three is open, and the others zeroed. */
typedef struct {
  bloomwire_filter filter;
  bloomwire_concurrent concurrent;
  bloomwire_builder builder;
  bloomwire_hasher hasher;
  bool shared, building;
} Handle;

/* A closed handle stands for one that is all zero, which the library refuses and never writes to. */
static Handle *at(jlong address) {
  static Handle closed;
  return address == 0 ? &closed : (Handle *)(intptr_t)address;
}

static bloomwire_filter *filter_at(jlong address) { return &at(address)->filter; }

static double from_bits(jlong bits) {
  double number;
  memcpy(&number, &bits, sizeof number);
  return number;
}

static jdouble number_or(bloomwire_status status, const double *number) {
  return status < 0 ? status : *number;
}

/* A copy of a byte array, which may be null. */
typedef struct {
  uint8_t *data;
  size_t len;
  uint8_t small[256];
} Bytes;

static bool copy_counted(JNIEnv *env, jbyteArray array, jsize len, Bytes *bytes) {
  bytes->len = (size_t)len;
  bytes->data = bytes->len <= sizeof bytes->small ? bytes->small : malloc(bytes->len);
  if (bytes->data != NULL) (*env)->GetByteArrayRegion(env, array, 0, len, (jbyte *)bytes->data);
  return bytes->data != NULL;
}

static bool copy_in(JNIEnv *env, jbyteArray array, Bytes *bytes) {
  bytes->data = NULL;
  bytes->len = 0;
  return array == NULL || copy_counted(env, array, (*env)->GetArrayLength(env, array), bytes);
}

static void drop(Bytes *bytes) {
  if (bytes->data != bytes->small) free(bytes->data);
}

/* Names and sizing. */

static jstring text(JNIEnv *env, const char *text) {
  return text == NULL ? NULL : (*env)->NewStringUTF(env, text);
}

NATIVE(jstring, version) { return text(env, bloomwire_version()); }
NATIVE(jstring, statusText, jint status) { return text(env, bloomwire_strerror(status)); }

NATIVE(jstring, systemErrorText, jint cause) {
#ifdef _WIN32
  char words[32];
  snprintf(words, sizeof words, "system error %ld", (long)cause);
  return text(env, words);
#else
  return text(env, strerror(cause));
#endif
}

NATIVE(jboolean, supports, jint kind, jint ability) {
  return bloomwire_kind_supports((uint32_t)kind, (uint32_t)ability) == 1;
}

static bloomwire_geometry to_geometry(JNIEnv *env, jlongArray array) {
  jlong fields[CODE(GEOMETRY_FIELDS)];
  (*env)->GetLongArrayRegion(env, array, 0, COUNT_OF(fields), fields);
  return (bloomwire_geometry){
      .kind = (uint32_t)fields[0],        .cells = (uint64_t)fields[1],    .hashes = (uint32_t)fields[2],
      .generations = (uint32_t)fields[3], .capacity = (uint64_t)fields[4], .rate = from_bits(fields[5])};
}

static void from_geometry(JNIEnv *env, const bloomwire_geometry *geometry, jlongArray array) {
  jlong fields[CODE(GEOMETRY_FIELDS)] = {geometry->kind, (jlong)geometry->cells, geometry->hashes,
                                         geometry->generations, (jlong)geometry->capacity};
  memcpy(&fields[5], &geometry->rate, sizeof geometry->rate);
  (*env)->SetLongArrayRegion(env, array, 0, COUNT_OF(fields), fields);
}

static bloomwire_options to_options(JNIEnv *env, jlongArray array, jbyteArray secret, Bytes *room) {
  jlong fields[CODE(HASHER_FIELDS)];
  (*env)->GetLongArrayRegion(env, array, 0, COUNT_OF(fields), fields);
  copy_in(env, secret, room);
  return (bloomwire_options){
      .size = sizeof(bloomwire_options),  .hash = (uint32_t)fields[0],   .seed = (uint64_t)fields[1],
      .ignore_case = (uint32_t)fields[2], .prefix = (uint32_t)fields[3], .key_length = (uint32_t)fields[4],
      .key_type = (uint32_t)fields[5],    .unicode = (uint32_t)fields[6], .verbatim = (uint32_t)fields[7],
      .secret = room->data};
}

NATIVE(jint, solve, jlongArray request, jboolean bare, jlongArray out) {
  jlong fields[CODE(SIZING_FIELDS)];
  (*env)->GetLongArrayRegion(env, request, 0, COUNT_OF(fields), fields);
  bloomwire_sizing sizing = {
      .size = sizeof sizing,              .kind = (uint32_t)fields[0], .hashes = (uint32_t)fields[1],
      .generations = (uint32_t)fields[2], .keys = (uint64_t)fields[3], .rate = from_bits(fields[4]),
      .bytes = (uint64_t)fields[5],       .bits_per_key = from_bits(fields[6]),
      .max_keys = (uint64_t)fields[7],    .removable = (uint32_t)fields[8]};
  bloomwire_geometry geometry;
  bloomwire_status status = (bare ? bloomwire_plan_bare : bloomwire_solve)(&sizing, &geometry);
  if (status == BLOOMWIRE_OK) from_geometry(env, &geometry, out);
  return status;
}

NATIVE(jlong, bytes, jlongArray fields) {
  bloomwire_geometry geometry = to_geometry(env, fields);
  double rate; /* Asked for its status, which says what is wrong with a geometry. */
  bloomwire_status status = bloomwire_geometry_rate_at(&geometry, 0, &rate);
  return status < 0 ? status : (jlong)bloomwire_geometry_bytes(&geometry);
}

NATIVE(jlong, bytesAt, jlongArray fields, jlong keys) {
  bloomwire_geometry geometry = to_geometry(env, fields);
  uint64_t bytes;
  bloomwire_status status = bloomwire_geometry_bytes_at(&geometry, (uint64_t)keys, &bytes);
  return status < 0 ? status : (jlong)bytes;
}

NATIVE(jdouble, rateAt, jlongArray fields, jlong keys) {
  bloomwire_geometry geometry = to_geometry(env, fields);
  double rate;
  return number_or(bloomwire_geometry_rate_at(&geometry, (uint64_t)keys, &rate), &rate);
}

/* Opening, saving and closing. */

NATIVE(jlong, allocate) { return (jlong)(intptr_t)calloc(1, sizeof(Handle)); }

NATIVE(void, release, jlong address) {
  bloomwire_free(filter_at(address));
  bloomwire_concurrent_free(&at(address)->concurrent);
  bloomwire_builder_free(&at(address)->builder);
  volatile uint64_t *secret = at(address)->hasher.opaque;
  for (jsize i = 0; i < COUNT_OF(at(address)->hasher.opaque); i++) secret[i] = 0;
  free(at(address));
}

static bloomwire_status opened(Handle *handle, bloomwire_status status) {
  return status < 0       ? status
         : handle->shared ? bloomwire_concurrent_hasher(&handle->hasher, &handle->concurrent)
                          : bloomwire_hasher_of(&handle->hasher, &handle->filter);
}

static jint with_cause(bloomwire_status status) {
#ifdef _WIN32
  jint cause = (jint)GetLastError();
#else
  jint cause = errno;
#endif
  return status == BLOOMWIRE_ERROR_IO && cause > 0 ? cause : status;
}

NATIVE(jint, create, jlong address, jlongArray shape, jlongArray hasher, jbyteArray secret, jboolean shared) {
  Handle *handle = at(address);
  Bytes room;
  bloomwire_geometry geometry = to_geometry(env, shape);
  bloomwire_options options = to_options(env, hasher, secret, &room);
  handle->shared = shared;
  return opened(handle, shared ? bloomwire_concurrent_create(&handle->concurrent, &geometry, &options)
                               : bloomwire_create(&handle->filter, &geometry, &options));
}

NATIVE(jint, openShared, jlong address, jbyteArray array, jlongArray shape, jlongArray hasher, jbyteArray secret) {
  Handle *handle = at(address);
  Bytes path, room;
  bloomwire_geometry geometry = shape == NULL ? (bloomwire_geometry){0} : to_geometry(env, shape);
  bloomwire_options options = to_options(env, hasher, secret, &room);
  if (!copy_in(env, array, &path)) return BLOOMWIRE_ERROR_OUT_OF_MEMORY;
  handle->shared = true;
  jint outcome = with_cause(
      bloomwire_shared_open(&handle->concurrent, (const char *)path.data, shape == NULL ? NULL : &geometry, &options));
  drop(&path);
  return outcome > 0 ? outcome : opened(handle, outcome);
}

NATIVE(jint, checkpoint, jlong address) { return with_cause(bloomwire_shared_checkpoint(&at(address)->concurrent)); }

NATIVE(jint, open, jlong address, jint how, jbyteArray array, jbyteArray given) {
  bloomwire_filter *filter = filter_at(address);
  Bytes source, secret;
  copy_in(env, given, &secret);
  if (!copy_in(env, array, &source)) return BLOOMWIRE_ERROR_OUT_OF_MEMORY;
  const char *path = (const char *)source.data;
  jint outcome = with_cause(how == CODE(LOAD)             ? bloomwire_load(filter, path, secret.data)
                            : how == CODE(MAP)            ? bloomwire_map(filter, path, secret.data)
                            : how == CODE(MAP_UNVERIFIED) ? bloomwire_map_unverified(filter, path, secret.data)
                                : bloomwire_from_bytes(filter, source.data, source.len, secret.data));
  drop(&source);
  return outcome > 0 ? outcome : opened(at(address), outcome);
}

NATIVE(jlong, fileLen, jbyteArray array) {
  Bytes header;
  if (!copy_in(env, array, &header)) return BLOOMWIRE_ERROR_OUT_OF_MEMORY;
  uint64_t len;
  bloomwire_status status = bloomwire_peek_file_len(header.data, header.len, &len);
  drop(&header);
  return status < 0 ? status : (jlong)len;
}

NATIVE(jint, serial, jbyteArray array, jbyteArray pem, jlongArray out) {
  Bytes file, key;
  uint64_t serial = 0;
  bool copied = copy_in(env, array, &file);
  copied &= copy_in(env, pem, &key);
  bloomwire_status status = !copied       ? BLOOMWIRE_ERROR_OUT_OF_MEMORY
                            : pem == NULL ? bloomwire_peek_serial(file.data, file.len, &serial)
                                          : bloomwire_verify_signature(file.data, file.len, key.data, key.len, &serial);
  drop(&file);
  drop(&key);
  (*env)->SetLongArrayRegion(env, out, 0, 1, (const jlong *)&serial);
  return status;
}

NATIVE(jint, save, jlong address, jbyteArray array) {
  Bytes path;
  if (!copy_in(env, array, &path)) return BLOOMWIRE_ERROR_OUT_OF_MEMORY;
  jint outcome = with_cause(bloomwire_save(filter_at(address), (const char *)path.data));
  drop(&path);
  return outcome;
}

NATIVE(jint, copy, jlong address, jlong from, jboolean classic) {
  bloomwire_filter *filter = filter_at(address);
  const Handle *source = at(from);
  return opened(at(address), source->shared ? bloomwire_concurrent_snapshot(filter, &source->concurrent, NULL, 0)
                             : classic      ? bloomwire_to_classic(filter, &source->filter, NULL, 0)
                                            : bloomwire_copy(filter, &source->filter));
}

/* Static filters. */

NATIVE(jint, createBuilder, jlong address, jdouble rate, jlongArray hasher, jbyteArray secret) {
  Bytes room;
  bloomwire_options options = to_options(env, hasher, secret, &room);
  at(address)->building = true;
  bloomwire_status status = bloomwire_builder_create(&at(address)->builder, rate, &options);
  return status < 0 ? status : bloomwire_hasher_init(&at(address)->hasher, &options);
}

NATIVE(jint, createAmending, jlong address, jlong old) {
  at(address)->building = true;
  at(address)->hasher = at(old)->hasher;
  return bloomwire_builder_create_amending(&at(address)->builder, filter_at(old));
}

NATIVE(jint, amendment, jlong address, jlongArray out) {
  bloomwire_amendment facts = {.size = sizeof facts};
  bloomwire_status status = bloomwire_get_amendment(filter_at(address), &facts);
  jlong fields[] = {(jlong)facts.bytes, (jlong)facts.changes, (jlong)facts.dropped, facts.outgrown};
  (*env)->SetLongArrayRegion(env, out, 0, COUNT_OF(fields), fields);
  return status;
}

NATIVE(jint, setThreads, jlong address, jint threads) {
  return bloomwire_builder_set_threads(&at(address)->builder, (uint32_t)threads);
}

NATIVE(jint, spillTo, jlong address, jbyteArray array, jlong bytes) {
  Bytes path;
  if (!copy_in(env, array, &path)) return BLOOMWIRE_ERROR_OUT_OF_MEMORY;
  jint outcome = with_cause(bloomwire_builder_spill_to(&at(address)->builder, (const char *)path.data, (uint64_t)bytes));
  drop(&path);
  return outcome;
}

NATIVE(jint, build, jlong address, jlong builder) {
  return opened(at(address), bloomwire_builder_build(&at(builder)->builder, filter_at(address)));
}

NATIVE(jint, isExact, jlong address) { return bloomwire_is_exact(filter_at(address)); }

/* Single keys. The library has a function for each form of key, and these pick one by its suffix. */

#define PROBE(suffix, ...)                                                                      \
  Handle *handle = at(address);                                                                 \
  uint32_t count;                                                                               \
  bloomwire_status status;                                                                      \
  switch (operation) {                                                                          \
    case CODE(CONTAINS):                                                                        \
      return handle->shared ? bloomwire_concurrent_contains##suffix(&handle->concurrent, __VA_ARGS__) \
                            : bloomwire_contains##suffix(&handle->filter, __VA_ARGS__);         \
    case CODE(INSERT):                                                                          \
      return handle->shared ? bloomwire_concurrent_insert##suffix(&handle->concurrent, __VA_ARGS__) \
                            : bloomwire_insert##suffix(&handle->filter, __VA_ARGS__);           \
    case CODE(REMOVE):                                                                          \
      return bloomwire_remove##suffix(&handle->filter, __VA_ARGS__);                            \
    default:                                                                                    \
      status = bloomwire_count##suffix(&handle->filter, __VA_ARGS__, &count);                   \
      return status < 0 ? status : (jlong)count;                                                \
  }

static inline jlong probe(jlong address, jint operation, const uint8_t *key, size_t len) {
  if (operation == CODE(CONTAINS_PREFIX)) return bloomwire_contains_prefix(filter_at(address), key, len);
  if (operation == CODE(SET_METADATA)) return bloomwire_set_metadata(filter_at(address), key, len);
  if (operation == CODE(READ_BARE)) return bloomwire_read_bare(filter_at(address), key, len);
  if (operation == CODE(UNION_BARE)) return bloomwire_union_bare(filter_at(address), key, len);
  PROBE(, key, len)
}

NATIVE(jlong, withInteger, jlong address, jint operation, jlong key) { PROBE(_u64, (uint64_t)key) }

NATIVE(jlong, withDigest, jlong address, jint operation, jlong value) {
  bloomwire_digest digest = {(uint64_t)value};
  PROBE(_digest, digest)
}

NATIVE(jlong, withBytes, jlong address, jint operation, jbyteArray array, jint len) {
  Bytes key;
  if (!copy_counted(env, array, len, &key)) return BLOOMWIRE_ERROR_OUT_OF_MEMORY;
  jlong outcome = probe(address, operation, key.data, key.len);
  drop(&key);
  return outcome;
}

NATIVE(jlong, withWords, jlong address, jint operation, jint len, jlong a, jlong b, jlong c, jlong d) {
  uint64_t words[] = {(uint64_t)a, (uint64_t)b, (uint64_t)c, (uint64_t)d};
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
  for (jsize i = 0; i < COUNT_OF(words); i++) words[i] = __builtin_bswap64(words[i]);
#endif
  return probe(address, operation, (const uint8_t *)words, (size_t)len);
}

NATIVE(jint, digest, jlong address, jbyteArray array, jlong integer, jboolean joins, jlongArray out) {
  if (address == 0) return BLOOMWIRE_ERROR_INVALID_HANDLE;
  const bloomwire_hasher *hasher = &at(address)->hasher;
  Bytes key;
  if (!copy_in(env, array, &key)) return BLOOMWIRE_ERROR_OUT_OF_MEMORY;
  bloomwire_digest digest = {0};
  bloomwire_status status = array == NULL ? bloomwire_hasher_digest_u64(hasher, (uint64_t)integer, &digest)
                                          : bloomwire_hasher_digest(hasher, key.data, key.len, &digest);
  drop(&key);
  if (joins && status == BLOOMWIRE_OK) {
    bloomwire_digest last = digest;
    (*env)->GetLongArrayRegion(env, out, 0, 1, (jlong *)&digest.opaque);
    status = bloomwire_hasher_join(hasher, &digest, &last, 1);
  }
  (*env)->SetLongArrayRegion(env, out, 0, 1, (const jlong *)&digest.opaque);
  return status;
}

NATIVE(jbyteArray, hashing, jlong address) {
  jbyteArray out = (*env)->NewByteArray(env, sizeof(bloomwire_hasher));
  if (out != NULL) (*env)->SetByteArrayRegion(env, out, 0, sizeof(bloomwire_hasher), (jbyte *)&at(address)->hasher);
  return out;
}

NATIVE(jint, compareHashing, jbyteArray first, jbyteArray second) {
  bloomwire_hasher a, b;
  (*env)->GetByteArrayRegion(env, first, 0, sizeof a, (jbyte *)&a);
  (*env)->GetByteArrayRegion(env, second, 0, sizeof b, (jbyte *)&b);
  return bloomwire_hasher_compare(&a, &b);
}

/* Batches. */

static bloomwire_status run_batch(JNIEnv *env, Handle *handle, jint operation, bloomwire_keys keys, jbooleanArray out) {
  uint8_t *answers = out == NULL ? NULL : malloc(keys.count + 1);
  if (out != NULL && answers == NULL) return BLOOMWIRE_ERROR_OUT_OF_MEMORY;
  bloomwire_status status;
  if (handle->building) {
    status = operation == CODE(EXCLUDE) ? bloomwire_builder_exclude_batch(&handle->builder, &keys)
                                        : bloomwire_builder_insert_batch(&handle->builder, &keys);
  } else if (operation == CODE(CONTAINS)) {
    status = handle->shared ? bloomwire_concurrent_contains_batch(&handle->concurrent, &keys, answers)
                            : bloomwire_contains_batch(&handle->filter, &keys, answers);
  } else {
    status = !handle->shared ? bloomwire_insert_batch(&handle->filter, &keys, answers)
             : out == NULL   ? bloomwire_concurrent_insert_batch(&handle->concurrent, &keys)
                             : bloomwire_concurrent_insert_batch_reporting(&handle->concurrent, &keys, answers);
  }
  if (status >= 0 && out != NULL) {
    uint8_t flip = operation == CODE(INSERT_REPORTING);
    for (size_t i = 0; i < keys.count; i++) answers[i] ^= flip;
    (*env)->SetBooleanArrayRegion(env, out, 0, (jsize)keys.count, answers);
  }
  free(answers);
  return status;
}

static uint64_t *copy_longs(JNIEnv *env, jlongArray array, size_t *count) {
  *count = (size_t)(*env)->GetArrayLength(env, array);
  uint64_t *copy = *count < SIZE_MAX / 8 ? malloc(8 * *count + 1) : NULL;
  if (copy != NULL) (*env)->GetLongArrayRegion(env, array, 0, (jsize)*count, (jlong *)copy);
  return copy;
}

NATIVE(jint, withLongs, jlong address, jint operation, jlongArray array, jboolean are_digests, jbooleanArray out) {
  size_t count;
  uint64_t *keys = copy_longs(env, array, &count);
  if (keys == NULL) return BLOOMWIRE_ERROR_OUT_OF_MEMORY;
  bloomwire_keys batch = are_digests ? bloomwire_keys_digests((const bloomwire_digest *)keys, count) : bloomwire_keys_u64(keys, count);
  bloomwire_status status = run_batch(env, at(address), operation, batch, out);
  free(keys);
  return status;
}

NATIVE(jint, withPieces, jlong address, jint operation, jobjectArray pieces, jlongArray array, jbooleanArray out) {
  size_t places, len = 0;
  uint64_t *offsets = copy_longs(env, array, &places);
  uint8_t *data = offsets != NULL && offsets[places - 1] < SIZE_MAX ? malloc((size_t)offsets[places - 1] + 1) : NULL;
  bloomwire_status status = BLOOMWIRE_ERROR_OUT_OF_MEMORY;
  if (data != NULL) {
    for (jsize i = 0, end = (*env)->GetArrayLength(env, pieces); i < end; i++) {
      jbyteArray piece = (*env)->GetObjectArrayElement(env, pieces, i);
      jsize more = (*env)->GetArrayLength(env, piece);
      (*env)->GetByteArrayRegion(env, piece, 0, more, (jbyte *)data + len);
      (*env)->DeleteLocalRef(env, piece);
      len += (size_t)more;
    }
    status = run_batch(env, at(address), operation, bloomwire_keys_offsets64(data, len, offsets, places - 1), out);
  }
  free(data);
  free(offsets);
  return status;
}

/* The clock. */

NATIVE(jint, startClock, jlong address, jlong duration, jlong now) {
  return bloomwire_start_clock(filter_at(address), (uint64_t)duration, (uint64_t)now);
}

NATIVE(jint, startWallClock, jlong address, jlong millis) {
  return bloomwire_start_wall_clock(filter_at(address), (uint64_t)millis);
}

NATIVE(jint, setClockUnit, jlong address, jint unit) { return bloomwire_set_clock_unit(filter_at(address), (uint32_t)unit); }

NATIVE(jint, advance, jlong address, jlong now) { return bloomwire_advance(filter_at(address), (uint64_t)now); }

NATIVE(jint, clock, jlong address, jlongArray out) {
  bloomwire_clock clock = {0};
  bloomwire_status status = bloomwire_get_clock(filter_at(address), &clock);
  (*env)->SetLongArrayRegion(env, out, 0, 3, (jlong[]){(jlong)clock.duration, (jlong)clock.now, (jlong)clock.unit});
  return status;
}

NATIVE(jint, containsAt, jlong address, jbyteArray array, jlong integer, jlong now) {
  if (array == NULL) return bloomwire_contains_at_u64(filter_at(address), (uint64_t)integer, (uint64_t)now);
  Bytes key;
  if (!copy_in(env, array, &key)) return BLOOMWIRE_ERROR_OUT_OF_MEMORY;
  bloomwire_status status = bloomwire_contains_at(filter_at(address), key.data, key.len, (uint64_t)now);
  drop(&key);
  return status;
}

/* The whole filter. */

NATIVE(jint, turn, jlong address) { return bloomwire_turn(filter_at(address)); }
NATIVE(jint, clear, jlong address) { return bloomwire_clear(filter_at(address)); }
NATIVE(jint, fold, jlong address, jdouble rate) { return bloomwire_fold(filter_at(address), rate); }
NATIVE(jint, foldTo, jlong address, jlong bytes) { return bloomwire_fold_to(filter_at(address), (uint64_t)bytes); }
NATIVE(jint, isOverfull, jlong address) { return bloomwire_is_overfull(filter_at(address)); }

NATIVE(jint, combine, jlong address, jlong from, jboolean unite) {
  if (at(address)->shared) return bloomwire_concurrent_union(&at(address)->concurrent, filter_at(from));
  bloomwire_filter twin = {0}; /* the library takes two different handles */
  const bloomwire_filter *other = address == from ? &twin : filter_at(from);
  bloomwire_status status = address == from ? bloomwire_copy(&twin, filter_at(from)) : BLOOMWIRE_OK;
  if (status == BLOOMWIRE_OK) status = (unite ? bloomwire_union : bloomwire_intersect)(filter_at(address), other);
  bloomwire_free(&twin);
  return status;
}

NATIVE(jdouble, estimatedKeys, jlong address) {
  double keys;
  return number_or(bloomwire_estimated_keys(filter_at(address), &keys), &keys);
}

NATIVE(jdouble, estimatedRate, jlong address) {
  double rate;
  return number_or(bloomwire_estimated_rate(filter_at(address), &rate), &rate);
}

NATIVE(jdouble, estimatedOverlap, jlong address, jlong other, jboolean unite) {
  double keys;
  return number_or(unite ? bloomwire_estimated_union(filter_at(address), filter_at(other), &keys)
                         : bloomwire_estimated_intersection(filter_at(address), filter_at(other), &keys),
                   &keys);
}

static bloomwire_status get_info(const Handle *handle, bloomwire_info *info) {
  return handle->shared ? bloomwire_concurrent_get_info(&handle->concurrent, info) : bloomwire_get_info(&handle->filter, info);
}

NATIVE(jint, parameters, jlong address, jlongArray geometry, jlongArray hasher) {
  bloomwire_info info = BLOOMWIRE_INFO_INIT;
  bloomwire_status status = get_info(at(address), &info);
  jlong fields[CODE(HASHER_FIELDS)] = {info.hash,       (jlong)info.seed, info.ignore_case, info.prefix,
                                       info.key_length, info.key_type,    info.unicode,     info.verbatim};
  from_geometry(env, &info.geometry, geometry);
  (*env)->SetLongArrayRegion(env, hasher, 0, COUNT_OF(fields), fields);
  return status;
}

NATIVE(jlong, describe, jlong address, jint fact) {
  bloomwire_info info = BLOOMWIRE_INFO_INIT;
  bloomwire_status status = get_info(at(address), &info);
  size_t facts[] = {[CODE(FILE_LEN)] = bloomwire_file_len(filter_at(address)),
                    [CODE(PAYLOAD_LEN)] = info.payload_len,
                    [CODE(METADATA_LEN)] = info.metadata_len,
                    [CODE(BARE_LEN)] = bloomwire_bare_len(filter_at(address)),
                    [CODE(LAYERS)] = info.layers,
                    [CODE(HAS_SECRET)] = info.has_secret};
  return status < 0 ? status : (jlong)facts[fact];
}

NATIVE(jint, read, jlong address, jint fact, jbyteArray out) {
  size_t len = (size_t)(*env)->GetArrayLength(env, out);
  if (fact == CODE(BARE_LEN)) {
    Bytes bare;
    if (!copy_in(env, out, &bare)) return BLOOMWIRE_ERROR_OUT_OF_MEMORY;
    bloomwire_status status = bloomwire_write_bare(filter_at(address), bare.data, len);
    (*env)->SetByteArrayRegion(env, out, 0, (jsize)len, (jbyte *)bare.data);
    drop(&bare);
    return status;
  }
  bloomwire_info info = BLOOMWIRE_INFO_INIT;
  bloomwire_status status = bloomwire_get_info(filter_at(address), &info);
  if (fact != CODE(FILE_LEN)) {
    const void *part = fact == CODE(PAYLOAD_LEN) ? info.payload : info.metadata;
    if (status == BLOOMWIRE_OK && len > 0) (*env)->SetByteArrayRegion(env, out, 0, (jsize)len, part);
    return status;
  }
  jbyte page[8192];
  for (size_t done = 0, more = 0; status == BLOOMWIRE_OK && done < len; done += more) {
    status = bloomwire_write_at(filter_at(address), done, page, sizeof page, &more);
    if (status == BLOOMWIRE_OK) (*env)->SetByteArrayRegion(env, out, (jsize)done, (jsize)more, page);
  }
  return status;
}
