/* Filters for the C tests. Buffers have their exact size, so that a sanitizer sees any overrun. */

#ifndef FILTERS_H
#define FILTERS_H

#include "check.h"

#define SECRET ((const uint8_t *)"sixteen bytes!!!")
#define OTHER_SECRET ((const uint8_t *)"sixteen bytes???")

typedef struct block {
  uint8_t *data;
  size_t len;
} block;

/* Memory that is not zeroed. */
static inline block dirty(size_t len) {
  block made = {malloc(len), len};
  CHECK(made.data != NULL);
  memset(made.data, 0xa5, len);
  return made;
}

static inline bloomwire_geometry planned(uint32_t kind, uint64_t keys, double rate) {
  bloomwire_geometry geometry;
  OK(bloomwire_plan(kind, keys, rate, &geometry));
  return geometry;
}

static inline bloomwire_info info_of(const bloomwire_filter *filter) {
  bloomwire_info info = BLOOMWIRE_INFO_INIT;
  OK(bloomwire_get_info(filter, &info));
  return info;
}

static inline void insert_range(bloomwire_filter *filter, uint64_t start, uint64_t end) {
  for (uint64_t key = start; key < end; key++) CHECK(bloomwire_insert_u64(filter, key) >= 0);
}

static inline uint64_t found_in_range(const bloomwire_filter *filter, uint64_t start, uint64_t end) {
  uint64_t found = 0;
  for (uint64_t key = start; key < end; key++) {
    bloomwire_status answer = bloomwire_contains_u64(filter, key);
    CHECK(answer >= 0);
    found += answer == BLOOMWIRE_MAYBE;
  }
  return found;
}

/* A heap filter at 1% that holds the integers below `keys`. It is planned for `capacity`, unless
 * its kind would then refuse them. */
static inline bloomwire_filter holding(uint32_t kind, const bloomwire_options *options,
                                       uint64_t capacity, uint64_t keys) {
  bloomwire_filter filter;
  if (CAN(kind, INSERT)) {
    if (kind == BLOOMWIRE_KIND_CUCKOO && keys > capacity) capacity = keys;
    const bloomwire_geometry geometry = planned(kind, capacity, 0.01);
    OK(bloomwire_create(&filter, &geometry, options));
    insert_range(&filter, 0, keys);
    return filter;
  }
  bloomwire_builder builder;
  OK(bloomwire_builder_create(&builder, 0.01, options));
  for (uint64_t key = 0; key < keys; key++) OK(bloomwire_builder_insert_u64(&builder, key));
  OK(bloomwire_builder_build(&builder, &filter));
  bloomwire_builder_free(&builder);
  return filter;
}

static inline bloomwire_filter filled(uint32_t kind, const bloomwire_options *options,
                                      uint64_t keys) {
  return holding(kind, options, 1000, keys);
}

static inline block file_of(const bloomwire_filter *filter) {
  block file = dirty(bloomwire_file_len(filter));
  OK(bloomwire_write(filter, file.data, file.len));
  return file;
}

static inline int has_file(const bloomwire_filter *filter, const void *wanted, size_t len) {
  block file = file_of(filter);
  int same = file.len == len && memcmp(file.data, wanted, len) == 0;
  free(file.data);
  return same;
}

static inline int same_file(const bloomwire_filter *a, const bloomwire_filter *b) {
  block file = file_of(b);
  int same = has_file(a, file.data, file.len);
  free(file.data);
  return same;
}

/* A read callback over a `block`. */
static inline int32_t read_block(void *context, uint64_t offset, void *buffer, size_t len) {
  const block *file = context;
  CHECK(len <= 64);
  if (offset > file->len || len > file->len - offset) return 1;
  memcpy(buffer, file->data + offset, len);
  return 0;
}

static inline const bloomwire_kind_part *kind_part(uint32_t kind) {
  const bloomwire_kind_part *parts[] = {
      bloomwire_use_classic(),  bloomwire_use_blocked(), bloomwire_use_counting(),
      bloomwire_use_scalable(), bloomwire_use_window(),  bloomwire_use_static(),
      bloomwire_use_cuckoo(),   bloomwire_use_timed(),   bloomwire_use_elastic()};
  CHECK(kind - BLOOMWIRE_KIND_CLASSIC < COUNT(parts));
  return parts[kind - BLOOMWIRE_KIND_CLASSIC];
}

#endif
