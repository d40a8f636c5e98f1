/* Queries a filter file with the list that it was built from, and builds the same file again.
 *
 *     bloomwire build words.txt -o words.bloom
 *     rebuild words.bloom words.txt again.bloom
 *
 * Exits with 0 if every key was found, 1 if not, and 2 after an error. */

#include <bloomwire.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { STRANGERS = 1000000, TIMED_KEYS = 2000000 };

static void fail(const char *what, const char *why) {
  fprintf(stderr, "%s: %s\n", what, why);
  exit(2);
}

static void check(const char *what, bloomwire_status status) {
  if (status < 0) {
    fail(what, status == BLOOMWIRE_ERROR_IO ? strerror(errno) : bloomwire_strerror(status));
  }
}

static void *resize(void *block, size_t bytes) {
  block = realloc(block, bytes);
  if (block == NULL) fail("realloc", strerror(errno));
  return block;
}

/* Gives a file's bytes, with a newline after them. */
static char *read_text(const char *path, size_t *len) {
  FILE *file = fopen(path, "rb");
  char *text = NULL;
  if (file == NULL) fail(path, strerror(errno));
  *len = 0;
  for (size_t room = 4096; !feof(file); room *= 2) {
    text = resize(text, room + 1);
    *len += fread(text + *len, 1, room - *len, file);
    if (ferror(file)) fail(path, strerror(errno));
  }
  fclose(file);
  text[(*len)++] = '\n';
  return text;
}

/* Finds the keys as the command does: a byte order mark, a line's CR and empty lines are left out. */
static bloomwire_slice *split_lines(const char *text, size_t len, size_t *count) {
  const char *end = text + len;
  bloomwire_slice *lines = NULL;
  size_t room = 0;
  if (len > 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0) text += 3;
  for (*count = 0; text < end;) {
    const char *newline = memchr(text, '\n', (size_t)(end - text));
    bloomwire_slice line = {text, (size_t)(newline - text)};
    text = newline + 1;
    if (line.len > 0 && newline[-1] == '\r') line.len--;
    if (line.len == 0) continue;
    if (*count == room) lines = resize(lines, (room = room * 2 + 1024) * sizeof *lines);
    lines[(*count)++] = line;
  }
  return lines;
}

static size_t count_absent(const bloomwire_filter *filter, const bloomwire_keys *keys) {
  uint8_t *results = resize(NULL, keys->count);
  size_t absent = 0;
  check("query", bloomwire_contains_batch(filter, keys, results));
  for (size_t i = 0; i < keys->count; i++) absent += results[i] == BLOOMWIRE_ABSENT;
  free(results);
  return absent;
}

/* These keys start with a newline, so no list holds them. */
static double measure_rate(const bloomwire_filter *filter) {
  size_t found = 0;
  for (uint64_t i = 0; i < STRANGERS; i++) {
    found += bloomwire_contains_u64(filter, i << 8 | '\n') != BLOOMWIRE_ABSENT;
  }
  return (double)found / STRANGERS;
}

static double measure_speed(const bloomwire_filter *filter, const bloomwire_keys *keys) {
  clock_t start = clock();
  size_t asked = 0;
  for (; asked < TIMED_KEYS; asked += keys->count) count_absent(filter, keys);
  return (double)asked * CLOCKS_PER_SEC / (double)(clock() - start);
}

static void rebuild(const bloomwire_info *like, const bloomwire_keys *keys, const char *path) {
  bloomwire_filter filter;
  bloomwire_options options = BLOOMWIRE_OPTIONS_INIT;
  options.hash = like->hash;
  options.seed = like->seed;
  options.ignore_case = like->ignore_case;
  options.unicode = like->unicode;
  options.verbatim = like->verbatim;
  options.prefix = like->prefix;
  options.key_length = like->key_length;
  check("create", bloomwire_create(&filter, &like->geometry, &options));
  check("metadata", bloomwire_set_metadata(&filter, like->metadata, like->metadata_len));
  check("insert", bloomwire_insert_batch(&filter, keys, NULL));
  check(path, bloomwire_save(&filter, path));
  bloomwire_free(&filter);
}

int main(int argc, char **argv) {
  bloomwire_filter filter;
  bloomwire_info info = BLOOMWIRE_INFO_INIT;
  size_t len, count;
  if (argc != 4) fail("usage", "rebuild FILTER KEYS OUTPUT");
  check(argv[1], bloomwire_load(&filter, argv[1], NULL));
  check(argv[1], bloomwire_get_info(&filter, &info));
  if (info.key_type != BLOOMWIRE_KEY_TYPE_TEXT) fail(argv[1], "its keys are not text");

  char *text = read_text(argv[2], &len);
  bloomwire_slice *lines = split_lines(text, len, &count);
  if (count == 0) fail(argv[2], "no keys");
  bloomwire_keys keys = bloomwire_keys_slices(lines, count);

  size_t missed = count_absent(&filter, &keys);
  printf("  size             %zu bytes, %.1f bits per key\n", bloomwire_file_len(&filter),
         8.0 * (double)info.payload_len / (double)count);
  printf("  false negatives  %zu of %zu\n", missed, count);
  printf("  measured rate    %.3f%% (planned: %g%%)\n", 100 * measure_rate(&filter),
         100 * info.geometry.rate);
  printf("  kernel           %s\n", info.kernel);
  printf("  keys per second  %.1f million\n", measure_speed(&filter, &keys) / 1e6);
  rebuild(&info, &keys, argv[3]);

  free(lines);
  free(text);
  bloomwire_free(&filter);
  return missed > 0;
}
