/* Every function of bloomwire_inline.h but the AVR's, on the stored files and on a library handle. */
#include <assert.h>
#include <bloomwire.h>
#include <bloomwire_inline.h>
#include <stdio.h>
#include <string.h>

static uint8_t file[4096];

static int32_t read_at(void *from, uint64_t offset, void *buffer, size_t len) {
  memcpy(buffer, (const uint8_t *)from + offset, len);
  return 0;
}

/* Prints the status of opening, and then the answers for a member and a stranger of each type. */
static void ask(const char *name, const char *secret) {
  char path[4096];
  snprintf(path, sizeof path, "%.*s/files/%s.bloom", (int)(strrchr(__FILE__, '/') - __FILE__), __FILE__, name);
  FILE *from = fopen(path, "rb");
  assert(from);
  const size_t len = fread(file, 1, sizeof file, from);
  fclose(from);
  const bloomwire_inline_read_fn read = read_at;
  bloomwire_inline both[2];
  const int status = bloomwire_inline_open(&both[0], file, len, (const uint8_t *)secret);
  assert(bloomwire_inline_external(&both[1], read, file, (const uint8_t *)secret) == status);
  printf("%s: %d", name, status);
  for (const bloomwire_inline *f = both; f < both + 2; f++) {
    printf(", %d %d %d %d", bloomwire_inline_contains(f, "7 Größe 민", 13), bloomwire_inline_contains(f, "stranger", 8),
           bloomwire_inline_contains_u64(f, 7), bloomwire_inline_contains_u64(f, 10000));
  }
  printf("\n");
}

int main(void) {
  const char *names[] = {"monday", "blocked-mix64", "classic-mix64", "static-mix64", "static-siphash13",
                         "static-shards", "static-exact", "static-empty", "nfc"};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++) ask(names[i], NULL);
  ask("static-secret-caseless-prefix", NULL);
  ask("static-secret-caseless-prefix", "0123456789abcdef");

  for (uint32_t hash = BLOOMWIRE_HASH_SIPHASH13; hash <= BLOOMWIRE_HASH_MIX64; hash += 2) {
    bloomwire_options options = BLOOMWIRE_OPTIONS_INIT;
    bloomwire_geometry shape;
    bloomwire_filter handle;
    bloomwire_inline fast;
    options.hash = hash;
    assert(!bloomwire_plan(BLOOMWIRE_KIND_BLOCKED, 100, 0.01, &shape) && !bloomwire_create(&handle, &shape, &options));
    assert(!bloomwire_inline_borrow(&fast, &handle, NULL) && !bloomwire_insert_u64(&handle, 1));
    assert(!bloomwire_inline_insert_u64(&fast, 2) && !bloomwire_inline_insert(&fast, "8 bytes.", 8));
    printf("%d %d %d\n", bloomwire_inline_contains_u64(&fast, 1), bloomwire_contains_u64(&handle, 2),
           bloomwire_contains(&handle, "8 bytes.", 8));
    bloomwire_free(&handle);
  }
  return 0;
}
