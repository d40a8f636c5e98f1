/* See README.md. */

#include <bloomwire.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bloomwire_status check(bloomwire_status status) {
  if (status < 0) {
    fprintf(stderr, "%s\n", bloomwire_strerror(status));
    exit(1);
  }
  return status;
}

static uint32_t named(const char *(*name_of)(uint32_t), const char *name) {
  uint32_t code = 255;
  while (code > 0 && (name_of(code) == NULL || strcmp(name_of(code), name) != 0)) code--;
  return code;
}

/* The case at hand, and the key of its list. */
static char name[64], way[16], key[256];
static size_t len;
static bloomwire_options options;

static FILE *open_list(const char *ending) {
  char path[128];
  snprintf(path, sizeof path, "%s.%s", name, ending);
  FILE *list = fopen(path, "rb");
  if (list == NULL) check(BLOOMWIRE_ERROR_IO);
  return list;
}

static bool next_key(FILE *list) {
  if (fgets(key, sizeof key, list) == NULL) {
    fclose(list);
    return false;
  }
  len = strcspn(key, "\n");
  if (options.key_type == BLOOMWIRE_KEY_TYPE_INT) {
    uint64_t number = strtoull(key, NULL, 10);
    for (len = 0; len < 8; len++) key[len] = (char)(number >> 8 * len);
  }
  return true;
}

#define EACH(ending) for (FILE *list = open_list(ending); next_key(list);)

static bloomwire_digest hashed(const bloomwire_filter *filter) {
  const bloomwire_slice parts[] = {{key, len}, {"-42", 3}};
  bloomwire_hasher hasher;
  bloomwire_digest digest;
  check(bloomwire_hasher_of(&hasher, filter));
  check(strcmp(way, "tuple") == 0 ? bloomwire_hasher_digest_tuple(&hasher, parts, 2, &digest)
                                  : bloomwire_hasher_digest(&hasher, key, len, &digest));
  return digest;
}

static void build(bloomwire_filter *made, const bloomwire_geometry *geometry) {
  if (geometry->kind == BLOOMWIRE_KIND_STATIC) {
    bloomwire_builder builder;
    check(bloomwire_builder_create(&builder, 0.01, &options));
    EACH("keys") check(bloomwire_builder_insert(&builder, key, len));
    EACH("never") check(bloomwire_builder_exclude(&builder, key, len));
    check(bloomwire_builder_build(&builder, made));
    bloomwire_builder_free(&builder);
    return;
  }
  if (strcmp(way, "concurrent") == 0 || strcmp(way, "shared") == 0) {
    bloomwire_concurrent shared;
    check(strcmp(way, "shared") == 0 ? bloomwire_shared_open(&shared, "c.live", geometry, &options)
                                     : bloomwire_concurrent_create(&shared, geometry, &options));
    EACH("keys") check(bloomwire_concurrent_insert(&shared, key, len));
    check(bloomwire_concurrent_snapshot(made, &shared, NULL, 0));
    bloomwire_concurrent_free(&shared);
    return;
  }
  check(bloomwire_create(made, geometry, &options));
  if (geometry->kind == BLOOMWIRE_KIND_TIMED) check(bloomwire_start_clock(made, 1000, 5000));
  EACH("keys") check(strcmp(way, "batch") == 0 ? bloomwire_insert(made, key, len) : bloomwire_insert_digest(made, hashed(made)));
  EACH("never") check(bloomwire_insert(made, key, len));
  EACH("never") check(bloomwire_remove(made, key, len));
  if (geometry->kind == BLOOMWIRE_KIND_TIMED) check(bloomwire_advance(made, 5600));
}

int main(void) {
  char kind[16], hash[16], key_type[16], path[128];
  uint64_t size;
  int keyed;
  options.size = sizeof options;
  while (scanf("%63s %15s %" SCNu64 " %15s %" SCNu64 " %d %" SCNu32 " %" SCNu32 " %" SCNu32 " %" SCNu32 " %15s %15s",
               name, kind, &size, hash, &options.seed, &keyed, &options.ignore_case, &options.unicode,
               &options.prefix, &options.key_length, key_type, way) == 12) {
    options.hash = named(bloomwire_hash_name, hash);
    options.key_type = named(bloomwire_key_type_name, key_type);
    options.secret = keyed ? (const uint8_t *)"sixteen  letters" : NULL;
    bloomwire_geometry geometry;
    bloomwire_filter filter;
    check(bloomwire_plan(named(bloomwire_kind_name, kind), size, 0.01, &geometry));
    build(&filter, &geometry);
    check(bloomwire_set_metadata(&filter, "list 7", 6));
    snprintf(path, sizeof path, "c-%s.bloom", name);
    check(bloomwire_save(&filter, path));
    bloomwire_free(&filter);

    snprintf(path, sizeof path, "rust-%s.bloom", name);
    check(bloomwire_load(&filter, path, options.secret));
    EACH("probes") {
      printf("%d", check(geometry.kind == BLOOMWIRE_KIND_TIMED ? bloomwire_contains_at(&filter, key, len, 6000)
                         : strcmp(way, "tuple") == 0           ? bloomwire_contains_digest(&filter, hashed(&filter))
                                                               : bloomwire_contains(&filter, key, len)));
    }
    putchar('\n');
    bloomwire_free(&filter);
  }
  return 0;
}
