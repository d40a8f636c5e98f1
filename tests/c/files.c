/* Files in memory, on disk and behind a callback: whole, damaged and locked. */

#include <errno.h>
#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#undef near
#endif

#include "filters.h"

static void put(const char *path, block file) {
  FILE *stream = fopen(path, "wb");
  CHECK(stream != NULL && fwrite(file.data, 1, file.len, stream) == file.len);
  CHECK(fclose(stream) == 0);
}

/* Every checking constructor gives the same error, and a handle that cannot say "absent". */
static bloomwire_status refusal(block file, const uint8_t *secret) {
  bloomwire_filter f;
  memset(&f, 0xa5, sizeof f);
  bloomwire_status error = bloomwire_view(&f, file.data, file.len, secret);
  CHECK(error < 0 && all_bytes_are(0, &f, sizeof f));
  FAILS(INVALID_HANDLE, bloomwire_contains_u64(&f, 1));
  STATUS(error, bloomwire_from_bytes(&f, file.data, file.len, secret));
  STATUS(error, bloomwire_resume(&f, file.data, file.len, secret));
  CHECK(bloomwire_external(&f, read_block, &file, secret) < 0);
  return error;
}

static void refused_on_disk_too(bloomwire_status wanted, block file, const uint8_t *secret) {
  bloomwire_filter f;
  STATUS(wanted, refusal(file, secret));
  put("bad.bloom", file);
  STATUS(wanted, bloomwire_load(&f, "bad.bloom", secret));
  STATUS(wanted, bloomwire_map(&f, "bad.bloom", secret));
}

static void any_damage_is_refused(uint32_t kind) {
  bloomwire_filter filter = holding(kind, NULL, 20, 60);
  OK(bloomwire_set_metadata(&filter, "note", 4));
  block file = file_of(&filter);
  bloomwire_free(&filter);
  for (size_t bit = 0; bit < file.len * 8; bit++) {
    file.data[bit / 8] ^= (uint8_t)(1 << bit % 8);
    CHECK(refusal(file, NULL) == BLOOMWIRE_ERROR_PAYLOAD_CHECKSUM || bit < 512);
    file.data[bit / 8] ^= (uint8_t)(1 << bit % 8);
  }
  for (size_t len = 4; len < file.len; len++) {
    block cut = dirty(len);
    memcpy(cut.data, file.data, len);
    FAILS(TRUNCATED, refusal(cut, NULL));
    free(cut.data);
  }
  free(file.data);
}

static void refusals_name_their_cause(void) {
  bloomwire_options options = BLOOMWIRE_OPTIONS_INIT;
  options.secret = SECRET;
  bloomwire_filter filter = filled(BLOOMWIRE_KIND_BLOCKED, &options, 10);
  block file = file_of(&filter);
  bloomwire_free(&filter);
  refused_on_disk_too(BLOOMWIRE_ERROR_SECRET_REQUIRED, file, NULL);
  refused_on_disk_too(BLOOMWIRE_ERROR_WRONG_SECRET, file, OTHER_SECRET);
  refused_on_disk_too(BLOOMWIRE_ERROR_TRUNCATED, (block){file.data, file.len - 1}, SECRET);
  refused_on_disk_too(BLOOMWIRE_ERROR_TRUNCATED, (block){file.data, 0}, SECRET);
  FAILS(MISMATCH_KIND, bloomwire_view_with(&filter, bloomwire_use_classic(),
                                           bloomwire_use_siphash13(), file.data, file.len, SECRET));
  FAILS(MISMATCH_HASH, bloomwire_view_with(&filter, bloomwire_use_blocked(), bloomwire_use_xxh3(),
                                           file.data, file.len, SECRET));

  file.data[file.len - 1] ^= 1;
  refused_on_disk_too(BLOOMWIRE_ERROR_PAYLOAD_CHECKSUM, file, SECRET);
  OK(bloomwire_view_unverified(&filter, file.data, file.len, SECRET));
  OK(bloomwire_map_unverified(&filter, "bad.bloom", SECRET));
  bloomwire_free(&filter);
  file.data[20] ^= 1;
  refused_on_disk_too(BLOOMWIRE_ERROR_HEADER_CHECKSUM, file, SECRET);
  FAILS(HEADER_CHECKSUM, bloomwire_view_unverified(&filter, file.data, file.len, SECRET));
  file.data[0] ^= 1;
  refused_on_disk_too(BLOOMWIRE_ERROR_NOT_A_FILTER, file, SECRET);
  free(file.data);
}

static void the_smaller_xxh3_refuses_a_filter_that_ignores_case(void) {
  bloomwire_options options = BLOOMWIRE_OPTIONS_INIT;
  options.hash = BLOOMWIRE_HASH_XXH3;
  options.ignore_case = 1;
  bloomwire_filter filter = filled(BLOOMWIRE_KIND_BLOCKED, &options, 0);
  block file = file_of(&filter);
  bloomwire_free(&filter);
  FAILS(MISMATCH_KEY_RULES, bloomwire_view_with(&filter, bloomwire_use_blocked(),
                                                bloomwire_use_xxh3(), file.data, file.len, NULL));
  free(file.data);
}

static void a_verbatim_hash_refuses_a_filter_that_reads_spellings(void) {
  const bloomwire_hash_part *hashes[] = {bloomwire_use_siphash13_verbatim(),
                                         bloomwire_use_xxh3_verbatim()};
  for (uint32_t i = 0; i < COUNT(hashes); i++) {
    bloomwire_options options = BLOOMWIRE_OPTIONS_INIT;
    options.hash = BLOOMWIRE_HASH_SIPHASH13 + i;
    for (; options.verbatim < 2; options.verbatim++) {
      bloomwire_filter filter = filled(BLOOMWIRE_KIND_BLOCKED, &options, 10);
      block file = file_of(&filter);
      bloomwire_free(&filter);
      STATUS(options.verbatim ? BLOOMWIRE_OK : BLOOMWIRE_ERROR_MISMATCH_KEY_RULES,
             bloomwire_view_with(&filter, bloomwire_use_blocked(), hashes[i], file.data, file.len,
                                 NULL));
      CHECK(bloomwire_contains_u64(&filter, 7) != BLOOMWIRE_ABSENT);
      free(file.data);
    }
  }
}

/* The path of a file in tests/interop/signed. The compiler is given this file's whole path. */
static const char *signed_path(const char *name) {
  static char path[sizeof __FILE__ + 64];
  const int folder = (int)(sizeof __FILE__ - sizeof "files.c");
  snprintf(path, sizeof path, "%.*s../interop/signed/%s", folder, __FILE__, name);
  return path;
}

static block get(const char *path) {
  block file = dirty(4096);
  FILE *stream = fopen(path, "rb");
  CHECK(stream != NULL);
  file.len = fread(file.data, 1, file.len, stream);
  CHECK(feof(stream) && fclose(stream) == 0);
  return file;
}

static void a_signed_file_needs_its_key(void) {
  block key = get(signed_path("public.pem")), other = get(signed_path("other.pem"));
  const char *path = signed_path("list.bloom");
  block file = get(path);
  bloomwire_filter filter;
  uint64_t serial = 0;
  OK(bloomwire_load_signed(&filter, path, NULL, key.data, key.len, &serial));
  CHECK(serial == 7 && found_in_range(&filter, 1042, 1043) == 1);
  bloomwire_free(&filter);
  FAILS(BAD_SIGNATURE, bloomwire_load_signed(&filter, path, NULL, other.data, other.len, &serial));
  OK(bloomwire_verify_signature(file.data, file.len, key.data, key.len, &serial));
  FAILS(INVALID_PUBLIC_KEY, bloomwire_verify_signature(file.data, file.len, "key", 3, &serial));
  free(key.data), free(other.data), free(file.data);
}

static void a_file_is_written_whole_or_in_pages(uint32_t kind) {
  bloomwire_filter filter = filled(kind, NULL, 3000), view;
  OK(bloomwire_set_metadata(&filter, "list 7", 6));
  block file = file_of(&filter), partition = dirty(file.len + 100), page = dirty(37);
  size_t offset = 0, written;
  uint64_t len;
  FAILS(BUFFER_TOO_SMALL, bloomwire_write(&filter, partition.data, file.len - 1));
  CHECK(all_bytes_are(0xa5, partition.data, partition.len));
  do {
    OK(bloomwire_write_at(&filter, offset, page.data, page.len, &written));
    memcpy(partition.data + offset, page.data, written);
    offset += written;
  } while (written > 0);
  CHECK(offset == file.len && memcmp(partition.data, file.data, file.len) == 0);
  OK(bloomwire_write_at(&filter, SIZE_MAX, page.data, page.len, &written));
  CHECK(written == 0);

  FAILS(TRUNCATED, bloomwire_peek_file_len(file.data, BLOOMWIRE_HEADER_BYTES - 1, &len));
  OK(bloomwire_peek_file_len(file.data, BLOOMWIRE_HEADER_BYTES, &len));
  CHECK(len == file.len);
  OK(bloomwire_view(&view, partition.data, partition.len, NULL));
  CHECK(same_file(&view, &filter));
  CHECK(info_of(&view).metadata_len == 6 && memcmp(info_of(&view).metadata, "list 7", 6) == 0);
  free(file.data);
  free(partition.data);
  free(page.data);
  bloomwire_free(&filter);
}

static void metadata_has_a_limit(void) {
  bloomwire_filter filter = filled(BLOOMWIRE_KIND_CLASSIC, NULL, 0);
  block note = dirty(65536);
  OK(bloomwire_set_metadata(&filter, note.data, 65535));
  FAILS(METADATA_TOO_LONG, bloomwire_set_metadata(&filter, note.data, 65536));
  free(note.data);
  bloomwire_info info = info_of(&filter);
  CHECK(info.metadata_len == 65535 && all_bytes_are(0xa5, info.metadata, 65535));
  bloomwire_free(&filter);
}

static void saving_leaves_a_mapped_file_whole(void) {
  bloomwire_filter filter = filled(BLOOMWIRE_KIND_BLOCKED, NULL, 500), mapped, loaded;
  OK(bloomwire_save(&filter, "caf\xc3\xa9 list.bloom"));
  OK(bloomwire_map(&mapped, "caf\xc3\xa9 list.bloom", NULL));
  OK(bloomwire_clear(&filter));
  bloomwire_status saved = bloomwire_save(&filter, "caf\xc3\xa9 list.bloom");
#ifdef _WIN32
  DWORD cause = GetLastError();
#endif
  CHECK(found_in_range(&mapped, 0, 500) == 500);
#ifdef _WIN32 /* which may refuse to replace a file that is in use, and leaves it whole */
  if (saved == BLOOMWIRE_ERROR_IO) {
    CHECK(cause == ERROR_ACCESS_DENIED);
    bloomwire_free(&mapped);
    OK(bloomwire_load(&loaded, "caf\xc3\xa9 list.bloom", NULL));
    CHECK(found_in_range(&loaded, 0, 500) == 500);
    bloomwire_free(&loaded);
    saved = bloomwire_save(&filter, "caf\xc3\xa9 list.bloom");
  }
#endif
  OK(saved);
  OK(bloomwire_load(&loaded, "caf\xc3\xa9 list.bloom", NULL));
  ABSENT(bloomwire_insert_u64(&loaded, 1));
  bloomwire_free(&loaded);
  bloomwire_free(&mapped);

#ifdef _WIN32 /* where the cause is the system's own code */
#define LEAVES(number, code, call) (SetLastError(0), FAILS(IO, call), CHECK(GetLastError() == code))
#else
#define LEAVES(number, code, call) (errno = 0, FAILS(IO, call), CHECK(errno == number))
#endif
  LEAVES(ENOENT, ERROR_FILE_NOT_FOUND, bloomwire_load(&loaded, "missing", NULL));
  LEAVES(ENOENT, ERROR_FILE_NOT_FOUND, bloomwire_map(&loaded, "missing", NULL));
  LEAVES(ENOENT, ERROR_PATH_NOT_FOUND, bloomwire_save(&filter, "missing/file"));
  LEAVES(EISDIR, ERROR_ACCESS_DENIED, bloomwire_load(&loaded, ".", NULL));
  bloomwire_free(&filter);
}

static void a_failed_read_is_not_absent(uint32_t kind) {
  bloomwire_filter filter = filled(kind, NULL, 0), external, copy;
  block file = file_of(&filter);
  const uint64_t key = 1;
  const bloomwire_keys keys = bloomwire_keys_u64(&key, 1);
  uint8_t result = BLOOMWIRE_ABSENT;
  OK(bloomwire_external(&external, read_block, &file, NULL));
  ABSENT(bloomwire_contains_u64(&external, key));
  FAILS(UNSUPPORTED, bloomwire_contains_batch(&external, &keys, &result));
  CHECK(result == BLOOMWIRE_MAYBE && bloomwire_file_len(&external) == 0);
  FAILS(UNSUPPORTED, bloomwire_copy(&copy, &external));
  FAILS(READ_ONLY, bloomwire_insert_u64(&external, key));
  file.len = 0;
  FAILS(IO, bloomwire_contains_u64(&external, key));
  free(file.data);
  bloomwire_free(&filter);
}

int main(void) {
  EACH_KIND(kind) {
    any_damage_is_refused(kind);
    a_file_is_written_whole_or_in_pages(kind);
    a_failed_read_is_not_absent(kind);
  }
  refusals_name_their_cause();
  the_smaller_xxh3_refuses_a_filter_that_ignores_case();
  a_verbatim_hash_refuses_a_filter_that_reads_spellings();
  a_signed_file_needs_its_key();
  metadata_has_a_limit();
  saving_leaves_a_mapped_file_whole();
  return 0;
}
