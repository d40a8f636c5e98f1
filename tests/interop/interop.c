/* See README.md. */

#include <bloomwire.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const uint8_t SECRET[] = "sixteen  letters";
static const char *const KINDS[] = {NULL, "classic", "blocked", "counting", "scalable", "window"};

static bloomwire_status check(bloomwire_status status) {
  if (status < 0) {
    fprintf(stderr, "%s\n", bloomwire_strerror(status));
    exit(1);
  }
  return status;
}

/* Inserts each line of a list, or prints the answer for it. */
static void each_key(bloomwire_filter *filter, const char *list, bool text, bool insert) {
  FILE *file = fopen(list, "rb");
  if (file == NULL) check(BLOOMWIRE_ERROR_IO);
  for (char line[256]; fgets(line, sizeof line, file) != NULL;) {
    size_t len = strcspn(line, "\n");
    uint64_t number = strtoull(line, NULL, 10);
    if (insert) {
      check(text ? bloomwire_insert(filter, line, len) : bloomwire_insert_u64(filter, number));
    } else {
      printf("%d", check(text ? bloomwire_contains(filter, line, len)
                              : bloomwire_contains_u64(filter, number)));
    }
  }
  fclose(file);
}

static void write_filter(const char *name, uint32_t kind, bool text) {
  bloomwire_geometry geometry;
  check(bloomwire_plan(kind, kind == BLOOMWIRE_KIND_SCALABLE ? 100 : 1000, 0.01, &geometry));
  bloomwire_options options = BLOOMWIRE_OPTIONS_INIT;
  if (text) {
    options.secret = SECRET;
    options.ignore_case = 1;
  } else {
    options.hash = BLOOMWIRE_HASH_XXH3;
    options.seed = UINT64_MAX - 1;
    options.key_type = BLOOMWIRE_KEY_TYPE_INT;
    options.key_length = 8;
  }
  bloomwire_filter filter;
  check(bloomwire_create(&filter, &geometry, &options));
  if (text) check(bloomwire_set_metadata(&filter, "list 7", 6));
  each_key(&filter, text ? "text.txt" : "int.txt", text, true);

  char path[256];
  snprintf(path, sizeof path, "%s-%s-%s.bloom", name, KINDS[kind], text ? "text" : "int");
  check(bloomwire_save(&filter, path));
  bloomwire_free(&filter);
}

int main(int argc, char **argv) {
  if (argc < 3) return 2;
  if (strcmp(argv[1], "write") == 0) {
    for (uint32_t kind = BLOOMWIRE_KIND_CLASSIC; kind <= BLOOMWIRE_KIND_WINDOW; kind++) {
      write_filter(argv[2], kind, true);
      write_filter(argv[2], kind, false);
    }
    return 0;
  }
  bool text = strcmp(argv[1], "text") == 0;
  for (int i = 2; i < argc; i++) {
    bloomwire_filter filter;
    check(bloomwire_load(&filter, argv[i], text ? SECRET : NULL));
    each_key(&filter, text ? "text-probes.txt" : "int-probes.txt", text, false);
    putchar('\n');
    bloomwire_free(&filter);
  }
  return 0;
}
