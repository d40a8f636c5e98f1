/* Fails each allocation of each call in turn. The call must give an error, leak nothing and leave
 * its filter unchanged. The linker's --wrap puts the functions below in the allocator's place. */

#define _POSIX_C_SOURCE 200809L

#include <sys/stat.h>
#include <unistd.h>

#include "filters.h"

/* The allocations that succeed before all fail, or -1 if none fails. */
static long allowed = -1;
static long refused, live;

void *__real_malloc(size_t);
void *__real_calloc(size_t, size_t);
void *__real_realloc(void *, size_t);
int __real_posix_memalign(void **, size_t, size_t);
void __real_free(void *);

static int grant(int is_new) {
  if (allowed == 0) return refused++, 0;
  if (allowed > 0) allowed--;
  live += is_new;
  return 1;
}

void *__wrap_malloc(size_t len) { return grant(1) ? __real_malloc(len) : NULL; }
void *__wrap_calloc(size_t count, size_t len) { return grant(1) ? __real_calloc(count, len) : NULL; }
void *__wrap_realloc(void *old, size_t len) { return grant(!old) ? __real_realloc(old, len) : NULL; }
int __wrap_posix_memalign(void **out, size_t align, size_t len) {
  return grant(1) ? __real_posix_memalign(out, align, len) : 12;
}
void __wrap_free(void *old) {
  live -= old != NULL;
  __real_free(old);
}

static bloomwire_filter subject, made;
static bloomwire_concurrent shared;
static block before;
static long live_before, failures;

static void start(long granted) {
  before = file_of(&subject);
  live_before = live;
  refused = 0;
  allowed = granted;
}

/* Whether the call met a failure, and so must be tried again with one more allocation. */
static int failed(bloomwire_status status) {
  allowed = -1;
  if (refused > 0) {
    FAILS(OUT_OF_MEMORY, status);
    CHECK(live == live_before && has_file(&subject, before.data, before.len));
    CHECK(all_bytes_are(0, &made, sizeof made));
    failures++;
  }
  CHECK(refused > 0 || status >= 0);
  free(before.data);
  bloomwire_free(&made);
  return refused > 0;
}

#define IN_TURN(call) \
  for (long granted = 0; check_case = #call, start(granted), failed(call);) granted++

#define ALLOCATES(call)         \
  do {                          \
    long earlier = failures;    \
    IN_TURN(call);              \
    CHECK(failures > earlier); \
  } while (0)

#define NEVER_ALLOCATES(call) (check_case = #call, start(0), CHECK(!failed(call)))

/* A pipe has no length, so loading from one grows its buffer step by step. */
static bloomwire_status load_from_pipe(block file) {
  int ends[2];
  char path[32];
  CHECK(pipe(ends) == 0 && write(ends[1], file.data, file.len) == (ssize_t)file.len);
  close(ends[1]);
  snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
  bloomwire_status status = bloomwire_load(&made, path, NULL);
  close(ends[0]);
  return status;
}

static void files(const char *path) {
  ALLOCATES(bloomwire_save(&subject, path));
  ALLOCATES(bloomwire_load(&made, path, NULL));
  IN_TURN(bloomwire_map(&made, path, NULL));
  IN_TURN(bloomwire_map_unverified(&made, path, NULL));
}

static void each_call(uint32_t kind) {
  static uint64_t room[2048];
  const bloomwire_geometry geometry = planned(kind, 1000, 0.01);
  uint64_t ids[100];
  const bloomwire_keys keys = bloomwire_keys_u64(ids, COUNT(ids));
  uint8_t results[COUNT(ids)];
  for (size_t i = 0; i < COUNT(ids); i++) ids[i] = 50 + i;
  double estimate;
  subject = filled(kind, NULL, 100);
  ALLOCATES(bloomwire_set_metadata(&subject, "first", 5));
  ALLOCATES(bloomwire_set_metadata(&subject, "and second", 10));
  block file = file_of(&subject);

  ALLOCATES(bloomwire_new(&made, 1000, 0.01));
  ALLOCATES(bloomwire_create(&made, &geometry, NULL));
  ALLOCATES(bloomwire_from_bytes(&made, file.data, file.len, NULL));
  ALLOCATES(bloomwire_copy(&made, &subject));
  ALLOCATES(load_from_pipe(file));
  files("filter.bloom");
  if (kind == BLOOMWIRE_KIND_COUNTING) ALLOCATES(bloomwire_to_classic(&made, &subject, NULL, 0));
  if (kind <= BLOOMWIRE_KIND_BLOCKED) {
    NEVER_ALLOCATES(bloomwire_concurrent_create(&shared, &geometry, NULL));
    ALLOCATES(bloomwire_concurrent_snapshot(&made, &shared, NULL, 0));
    NEVER_ALLOCATES(bloomwire_concurrent_insert_batch(&shared, &keys));
    bloomwire_concurrent_free(&shared);
  }

  NEVER_ALLOCATES(bloomwire_init(&made, &geometry, NULL, room, sizeof room));
  NEVER_ALLOCATES(bloomwire_view(&made, file.data, file.len, NULL));
  NEVER_ALLOCATES(bloomwire_resume(&made, file.data, file.len, NULL));
  NEVER_ALLOCATES(bloomwire_external(&made, read_block, &file, NULL));
  if (kind != BLOOMWIRE_KIND_ELASTIC) {
    NEVER_ALLOCATES(bloomwire_insert(&subject, "key", 3));
    NEVER_ALLOCATES(bloomwire_insert_batch(&subject, &keys, results));
  }
  NEVER_ALLOCATES(bloomwire_contains_batch(&subject, &keys, results));
  NEVER_ALLOCATES(bloomwire_estimated_rate(&subject, &estimate));
  NEVER_ALLOCATES(bloomwire_write(&subject, room, sizeof room));
  free(file.data);
  bloomwire_free(&subject);
}

static void growing(void) {
  const bloomwire_geometry geometry = planned(BLOOMWIRE_KIND_SCALABLE, 1, 0.01);
  const long earlier = failures;
  OK(bloomwire_create(&subject, &geometry, NULL));
  for (uint64_t key = 0; key < 2000; key++) {
    const bloomwire_keys one = bloomwire_keys_u64(&key, 1);
    IN_TURN(key < 500 ? bloomwire_insert_u64(&subject, key)
                      : bloomwire_insert_batch(&subject, &one, NULL));
  }
  CHECK(found_in_range(&subject, 0, 2000) == 2000);
  CHECK(failures > earlier && failures - earlier == (long)info_of(&subject).layers - 1);
  bloomwire_free(&subject);
}

static void growing_elastic(void) {
  bloomwire_filter other = filled(BLOOMWIRE_KIND_ELASTIC, NULL, 5000);
  const long so_far = failures;
  subject = filled(BLOOMWIRE_KIND_ELASTIC, NULL, 1);
  for (uint64_t key = 0; key < 1100; key++) IN_TURN(bloomwire_insert_u64(&subject, key));
  CHECK(failures > so_far + 20 && found_in_range(&subject, 0, 1100) == 1100);
  ALLOCATES(bloomwire_union(&subject, &other));
  CHECK(same_file(&subject, &other));
  bloomwire_free(&other);
  bloomwire_free(&subject);
}

/* Giving memory back is optional, so these succeed with no allocator at all. */
static void shrinking(void) {
  bloomwire_filter wanted = filled(BLOOMWIRE_KIND_CLASSIC, NULL, 100);
  bloomwire_filter grown = filled(BLOOMWIRE_KIND_SCALABLE, NULL, 5000);
  OK(bloomwire_copy(&subject, &wanted));
  OK(bloomwire_fold(&wanted, 0.01));
  allowed = 0;
  OK(bloomwire_fold(&subject, 0.01));
  OK(bloomwire_clear(&grown));
  allowed = -1;
  CHECK(same_file(&subject, &wanted) && found_in_range(&grown, 0, 5000) == 0);
  insert_range(&grown, 5000, 10000);
  CHECK(found_in_range(&grown, 0, 5000) < 50);
  bloomwire_free(&wanted);
  bloomwire_free(&grown);
  bloomwire_free(&subject);
}

/* Rust copies a path of over 384 bytes to the heap. */
static void long_paths(void) {
  enum { PATH_BYTES = 500 };
  char path[PATH_BYTES + 1] = {0};
  memset(path, 'd', 250);
  CHECK(mkdir(path, 0700) == 0);
  path[250] = '/';
  memset(path + 251, 'f', PATH_BYTES - 251);
  subject = filled(BLOOMWIRE_KIND_BLOCKED, NULL, 100);
  files(path);
  bloomwire_free(&subject);
}

/* A call that fails may keep what it had gathered, so each try starts anew. */
static bloomwire_status build_a_list(void) {
  bloomwire_builder builder;
  bloomwire_status status = bloomwire_builder_create(&builder, 0.01, NULL);
  for (uint64_t key = 0; key < 20 && !status; key++) {
    status = key % 2 ? bloomwire_builder_exclude(&builder, &key, sizeof key)
                     : bloomwire_builder_insert(&builder, &key, sizeof key);
  }
  if (!status) status = bloomwire_builder_build(&builder, &made);
  bloomwire_builder_free(&builder);
  return status;
}

static bloomwire_status add_in_place(void) {
  bloomwire_mapped_mut mapped;
  bloomwire_status status = bloomwire_mapped_mut_open(&mapped, "filter.bloom", NULL);
  if (!status) status = bloomwire_mapped_mut_insert(&mapped, "key", 3);
  if (status >= 0) status = bloomwire_mapped_mut_commit(&mapped);
  bloomwire_mapped_mut_free(&mapped);
  return status;
}

static void other_handles(void) {
  subject = filled(BLOOMWIRE_KIND_CLASSIC, NULL, 100);
  ALLOCATES(build_a_list());
  OK(bloomwire_save(&subject, "filter.bloom"));
  ALLOCATES(add_in_place());
  ALLOCATES(bloomwire_shared_open(&shared, "filter.bloom", NULL, NULL));
  NEVER_ALLOCATES(bloomwire_concurrent_insert(&shared, "key", 3));
  NEVER_ALLOCATES(bloomwire_shared_checkpoint(&shared));
  bloomwire_concurrent_free(&shared);
  bloomwire_free(&subject);
}

int main(void) {
  EACH_KIND_THAT_CAN(kind, INSERT) each_call(kind);
  growing();
  growing_elastic();
  shrinking();
  long_paths();
  other_handles();
  CHECK(live == 0);
  return 0;
}
