/* Each way to bring a stored filter up to date gives the file that inserting does. */

#include "filters.h"

typedef struct {
  struct {
    uint8_t *data;
    size_t len;
  } old, new;
} files;

static int32_t read_old(void *context, uint64_t offset, void *buffer, size_t len) {
  const files *both = context;
  if (offset + len > both->old.len) return -1;
  memcpy(buffer, both->old.data + offset, len);
  return 0;
}

static int32_t write_new(void *context, uint64_t offset, const void *bytes, size_t len) {
  const files *both = context;
  if (offset + len > both->new.len) return -1;
  memcpy(both->new.data + offset, bytes, len);
  return 0;
}

static bloomwire_status apply(const uint8_t *patch, size_t len, void *context) {
  bloomwire_patcher patcher;
  bloomwire_status status = bloomwire_patcher_init(&patcher, read_old, write_new, context);
  for (size_t at = 0; status == BLOOMWIRE_OK && at < len; at += 20)
    status = bloomwire_patcher_feed(&patcher, patch + at, len - at < 20 ? len - at : 20);
  return status == BLOOMWIRE_OK ? bloomwire_patcher_finish(&patcher) : status;
}

static void by_patch(const bloomwire_filter *old, const bloomwire_filter *new) {
  block wanted = file_of(new), patch = dirty(wanted.len + BLOOMWIRE_PATCH_OVERHEAD_BYTES);
  const block base = file_of(old), room = dirty(wanted.len);
  files made = {{base.data, base.len}, {room.data, room.len}};
  bloomwire_patcher patcher;
  uint64_t new_len;
  size_t len;
  OK(bloomwire_diff(made.old.data, made.old.len, wanted.data, wanted.len, patch.data, patch.len,
                    &patch.len));
  OK(bloomwire_patcher_init(&patcher, read_old, write_new, &made));
  for (size_t at = 0; at < patch.len; at++) OK(bloomwire_patcher_feed(&patcher, patch.data + at, 1));
  OK(bloomwire_patcher_new_len(&patcher, &new_len));
  OK(bloomwire_patcher_finish(&patcher));
  CHECK(new_len == wanted.len && has_file(new, made.new.data, made.new.len));

  memset(made.new.data, 0, made.new.len);
  OK(apply(patch.data, patch.len, &made));
  CHECK(has_file(new, made.new.data, made.new.len));

  memset(made.new.data, 0, made.new.len);
  OK(bloomwire_patch(made.old.data, made.old.len, patch.data, patch.len, made.new.data,
                     made.new.len, &len));
  CHECK(has_file(new, made.new.data, len));
  FAILS(ALREADY_APPLIED, bloomwire_patch(wanted.data, wanted.len, patch.data, patch.len,
                                         made.new.data, made.new.len, &len));
  free(wanted.data), free(patch.data), free(made.old.data), free(made.new.data);
}

static void in_place(const bloomwire_filter *old, const bloomwire_filter *new) {
  const uint64_t rest[] = {11, 12};
  const bloomwire_keys keys = bloomwire_keys_u64(rest, 2);
  const uint8_t ten[8] = {10};
  bloomwire_mapped_mut mapped;
  bloomwire_hasher hasher;
  bloomwire_digest digest;
  bloomwire_filter loaded;
  OK(bloomwire_save(old, "ids.bloom"));
  OK(bloomwire_mapped_mut_open(&mapped, "ids.bloom", NULL));
  ABSENT(bloomwire_mapped_mut_insert(&mapped, ten, 8));
  MAYBE(bloomwire_mapped_mut_contains(&mapped, ten, 8));
  OK(bloomwire_hasher_of(&hasher, old));
  OK(bloomwire_hasher_digest_u64(&hasher, 11, &digest));
  ABSENT(bloomwire_mapped_mut_contains_digest(&mapped, digest));
  ABSENT(bloomwire_mapped_mut_insert_digest(&mapped, digest));
  MAYBE(bloomwire_mapped_mut_contains_u64(&mapped, 11));
  MAYBE(bloomwire_mapped_mut_insert_u64(&mapped, 11));
  OK(bloomwire_mapped_mut_insert_batch(&mapped, &keys));
  OK(bloomwire_mapped_mut_commit(&mapped));
  bloomwire_mapped_mut_free(&mapped);
  STATUS(0, bloomwire_mend("ids.bloom"));
  OK(bloomwire_load(&loaded, "ids.bloom", NULL));
  CHECK(same_file(&loaded, new));
  bloomwire_free(&loaded);
}

static void by_shared_digests(const bloomwire_filter *old, const bloomwire_filter *new) {
  const bloomwire_geometry geometry = info_of(old).geometry;
  bloomwire_concurrent shared;
  bloomwire_filter snapshot;
  bloomwire_hasher hasher;
  bloomwire_digest digest;
  bloomwire_info info = BLOOMWIRE_INFO_INIT;
  const uint64_t twelve = 12;
  const bloomwire_keys last = bloomwire_keys_u64(&twelve, 1);
  uint8_t result = BLOOMWIRE_ABSENT;
  OK(bloomwire_concurrent_create(&shared, &geometry, NULL));
  OK(bloomwire_concurrent_hasher(&hasher, &shared));
  OK(bloomwire_concurrent_get_info(&shared, &info));
  CHECK(info.geometry.cells == geometry.cells);
  OK(bloomwire_concurrent_union(&shared, old));
  for (uint64_t key = 10; key < 13; key++) {
    OK(bloomwire_hasher_digest_u64(&hasher, key, &digest));
    ABSENT(bloomwire_concurrent_insert_digest(&shared, digest));
    MAYBE(bloomwire_concurrent_contains_digest(&shared, digest));
  }
  OK(bloomwire_concurrent_insert_batch_reporting(&shared, &last, &result));
  CHECK(result == BLOOMWIRE_MAYBE);
  OK(bloomwire_concurrent_snapshot(&snapshot, &shared, NULL, 0));
  CHECK(same_file(&snapshot, new));
  bloomwire_free(&snapshot);
  bloomwire_concurrent_free(&shared);
}

int main(void) {
  bloomwire_filter old = filled(BLOOMWIRE_KIND_BLOCKED, NULL, 10);
  bloomwire_filter new = filled(BLOOMWIRE_KIND_BLOCKED, NULL, 13);
  char version[4];
  size_t len;
  in_place(&old, &new);
  by_shared_digests(&old, &new);
  OK(bloomwire_set_metadata(&new, "v2", 2));
  by_patch(&old, &new);
  OK(bloomwire_read_metadata(&new, version, sizeof version, &len));
  CHECK(len == 2 && strcmp(version, "v2") == 0);
  bloomwire_free(&old);
  bloomwire_free(&new);
  return 0;
}
