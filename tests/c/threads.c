/* Threads that share a concurrent filter, and threads that share a const handle. */

#include <pthread.h>

#include "filters.h"

enum { THREADS = 4, KEYS = 20000 };

typedef struct {
  pthread_t thread;
  int index;
  uint8_t was_new[KEYS];
} worker;

static bloomwire_concurrent shared;
static bloomwire_filter plain;
static worker workers[THREADS];
static uint64_t integers[KEYS];

static void run(void *(*work)(void *)) {
  for (int i = 0; i < THREADS; i++) {
    workers[i].index = i;
    CHECK(pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0);
  }
  for (int i = 0; i < THREADS; i++) CHECK(pthread_join(workers[i].thread, NULL) == 0);
}

/* Every thread inserts every key, so that they collide. */
static void *insert_singly(void *context) {
  worker *self = context;
  for (uint64_t key = 0; key < KEYS; key++) {
    bloomwire_status answer = bloomwire_concurrent_insert_u64(&shared, key);
    CHECK(answer >= 0);
    self->was_new[key] = answer == BLOOMWIRE_ABSENT;
    MAYBE(bloomwire_concurrent_contains_u64(&shared, key));
  }
  return NULL;
}

/* Each thread inserts its own share, and looks for it in snapshots while the others go on. */
static void *insert_in_batches(void *context) {
  const int start = ((worker *)context)->index * (KEYS / THREADS);
  for (int at = start; at < start + KEYS / THREADS; at += 500) {
    const bloomwire_keys keys = bloomwire_keys_u64(integers + at, 500);
    bloomwire_filter snapshot;
    uint8_t results[500];
    OK(bloomwire_concurrent_insert_batch(&shared, &keys));
    OK(bloomwire_concurrent_contains_batch(&shared, &keys, results));
    CHECK(all_bytes_are(BLOOMWIRE_MAYBE, results, 500));
    OK(bloomwire_concurrent_snapshot(&snapshot, &shared, NULL, 0));
    CHECK(found_in_range(&snapshot, integers[at], integers[at] + 500) == 500);
    OK(bloomwire_concurrent_union(&shared, &snapshot));
    bloomwire_free(&snapshot);
  }
  return NULL;
}

static void *read_plain(void *context) {
  const bloomwire_keys keys = bloomwire_keys_u64(integers, KEYS);
  uint8_t *results = ((worker *)context)->was_new;
  double estimate;
  CHECK(found_in_range(&plain, 0, KEYS) == KEYS);
  OK(bloomwire_contains_batch(&plain, &keys, results));
  CHECK(all_bytes_are(BLOOMWIRE_MAYBE, results, KEYS));
  OK(bloomwire_estimated_keys(&plain, &estimate));
  OK(bloomwire_save(&plain, "shared.bloom"));
  return NULL;
}

static void equals_the_plain_build(void) {
  block memory = dirty(info_of(&plain).payload_len);
  bloomwire_filter snapshot;
  FAILS(BUFFER_TOO_SMALL,
        bloomwire_concurrent_snapshot(&snapshot, &shared, memory.data, memory.len - 1));
  OK(bloomwire_concurrent_snapshot(&snapshot, &shared, memory.data, memory.len));
  CHECK(same_file(&snapshot, &plain));
  free(memory.data);
}

static void threads_build_the_same_bytes(uint32_t kind) {
  /* Roomy enough that no key is a false positive of the others. */
  const bloomwire_geometry geometry = planned(kind, KEYS, 1e-7);
  block memory = dirty((size_t)bloomwire_geometry_bytes(&geometry));
  bloomwire_filter loaded;
  OK(bloomwire_create(&plain, &geometry, NULL));
  insert_range(&plain, 0, KEYS);

  OK(bloomwire_concurrent_create(&shared, &geometry, NULL));
  run(insert_singly);
  for (int key = 0; key < KEYS; key++) {
    int told = 0;
    for (int i = 0; i < THREADS; i++) told += workers[i].was_new[key];
    CHECK(told > 0);
  }
  equals_the_plain_build();
  bloomwire_concurrent_free(&shared);

  FAILS(BUFFER_TOO_SMALL,
        bloomwire_concurrent_init(&shared, &geometry, NULL, memory.data, memory.len - 1));
  OK(bloomwire_concurrent_init(&shared, &geometry, NULL, memory.data, memory.len));
  run(insert_in_batches);
  equals_the_plain_build();
  ABSENT(bloomwire_concurrent_contains(&shared, "text", 4));
  ABSENT(bloomwire_concurrent_insert(&shared, "text", 4));
  MAYBE(bloomwire_concurrent_contains(&shared, "text", 4));
  bloomwire_concurrent_free(&shared);
  free(memory.data);

  run(read_plain);
  OK(bloomwire_load(&loaded, "shared.bloom", NULL));
  CHECK(same_file(&loaded, &plain));
  bloomwire_free(&loaded);
  bloomwire_free(&plain);
}

static void refuses_what_it_cannot_share(void) {
  bloomwire_geometry geometry = planned(BLOOMWIRE_KIND_COUNTING, 10, 0.01);
  FAILS(UNSUPPORTED, bloomwire_concurrent_create(&shared, &geometry, NULL));
  geometry.kind = BLOOMWIRE_KIND_CLASSIC;
  FAILS(INVALID_ARGUMENT,
        bloomwire_concurrent_init(&shared, &geometry, NULL, (uint8_t *)integers + 1, 1000));
  OK(bloomwire_concurrent_create(&shared, &geometry, NULL));
  plain = filled(BLOOMWIRE_KIND_CLASSIC, NULL, 0);
  FAILS(MISMATCH_SIZE, bloomwire_concurrent_union(&shared, &plain));
  bloomwire_free(&plain);
  bloomwire_concurrent_free(&shared);
}

int main(void) {
  for (uint64_t key = 0; key < KEYS; key++) integers[key] = key;
  threads_build_the_same_bytes(BLOOMWIRE_KIND_CLASSIC);
  threads_build_the_same_bytes(BLOOMWIRE_KIND_BLOCKED);
  refuses_what_it_cannot_share();
  return 0;
}
