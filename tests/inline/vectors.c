/* The golden files through bloomwire_inline.h. It links no library, so it runs on any CPU. */

#define USE(part) NULL

#include "../c/check.h"
#include "../c/golden.h"
#include "parameters.h"

static int32_t read_slice(void *context, uint64_t offset, void *buffer, size_t len) {
  const bloomwire_slice *file = (const bloomwire_slice *)context;
  CHECK(len <= 64 && offset + len <= file->len);
  memcpy(buffer, (const uint8_t *)file->data + offset, len);
  return 0;
}

static int opening_status(const golden_filter *vector) {
  const uint32_t kind = vector->geometry.kind, hash = vector->options.hash;
#ifdef BLOOMWIRE_INLINE_KIND
  if (kind != BLOOMWIRE_INLINE_KIND) return BLOOMWIRE_ERROR_MISMATCH_KIND;
  if (hash != BLOOMWIRE_INLINE_HASH) return BLOOMWIRE_ERROR_MISMATCH_HASH;
#endif
  if (kind != BLOOMWIRE_KIND_BLOCKED && kind != BLOOMWIRE_KIND_CLASSIC &&
      kind != BLOOMWIRE_KIND_WINDOW && kind != BLOOMWIRE_KIND_STATIC) {
    return BLOOMWIRE_ERROR_MISMATCH_KIND;
  }
  return hash == BLOOMWIRE_HASH_XXH3 ? BLOOMWIRE_ERROR_MISMATCH_HASH : BLOOMWIRE_OK;
}

static int is_ascii(const golden_step *step) {
  uint64_t all = step->integer;
  for (size_t i = 0; i < step->bytes.len; i++) all |= ((const uint8_t *)step->bytes.data)[i];
  return (all & 0x8080808080808080) == 0;
}

static int call(bloomwire_inline *f, const golden_step *step, const void *bytes, size_t len) {
  if (step->operation == PROBE) {
    return bytes ? bloomwire_inline_contains(f, bytes, len)
                 : bloomwire_inline_contains_u64(f, step->integer);
  }
  return bytes ? bloomwire_inline_insert(f, bytes, len) : bloomwire_inline_insert_u64(f, step->integer);
}

/* Checks an insert or a probe, and says whether this build of the header has what that takes. */
static int take(bloomwire_inline *f, const golden_filter *vector, const golden_step *step) {
  const int is_there = (step->result == YES) == (step->operation == PROBE);
  const int wanted = step->result == ERROR ? step->status : is_there;
  const uint8_t *key = (const uint8_t *)step->bytes.data;
  uint8_t integer[8];
  size_t len = step->bytes.len;
  int answer = call(f, step, key, len);
  if (!key && answer == BLOOMWIRE_ERROR_NO_SPELLINGS && !(BWI_FAST && BLOOMWIRE_INLINE_SPELLINGS)) {
    CHECK(bwi_may_be_spelling_u64(step->integer));
    bwi_store64(integer, step->integer);
    answer = call(f, step, key = integer, len = 8);
  }
  if (key && bwi_check_unparsed(f, key, len)) {
    CHECK(answer != BLOOMWIRE_ABSENT);
    return 0;
  }
  const int needs_tables = vector->options.unicode && !is_ascii(step) &&
                           wanted != BLOOMWIRE_ERROR_KEY_LENGTH &&
                           wanted != BLOOMWIRE_ERROR_INTEGER_AS_TEXT;
  CHECK(answer == (needs_tables ? BLOOMWIRE_ERROR_NO_UNICODE : wanted));
  return !needs_tables;
}

static size_t probe(bloomwire_inline *f, const golden_filter *vector) {
  size_t probes = 0;
  for (const golden_step *step = vector->steps; step < vector->steps + vector->step_count; step++) {
    if (step->operation == PROBE) probes += (size_t)take(f, vector, step);
  }
  return probes;
}

static void build(const golden_filter *vector) {
  static uint8_t memory[2048], file[2048];
  const bloomwire_inline_plan plan = plan_of(&vector->geometry);
  const bloomwire_inline_options options = options_of(&vector->options, vector->metadata);
  bloomwire_inline f;
  CHECK(bloomwire_inline_init(&f, &plan, &options, memory, vector->file.len) == BLOOMWIRE_OK);
  for (const golden_step *step = vector->steps; step->operation != PROBE; step++) {
    if (step->operation == TURN) {
      CHECK(bloomwire_inline_turn(&f) == BLOOMWIRE_OK);
    } else if (!take(&f, vector, step)) {
      return;
    }
  }
  CHECK(bloomwire_inline_write(&f, file, vector->file.len) == BLOOMWIRE_OK);
  CHECK(memcmp(file, vector->file.data, vector->file.len) == 0);
}

static void check_blocklist(const golden_filter *vector) {
  const int lacks = BLOOMWIRE_INLINE_BLOCKLISTS ? BLOOMWIRE_OK : BLOOMWIRE_ERROR_UNKNOWN_FLAGS;
  const int status = opening_status(vector) ? opening_status(vector) : lacks;
  bloomwire_slice file = vector->file;
  bloomwire_inline view, external;
  check_case = vector->name;
  CHECK(bloomwire_inline_open(&view, file.data, file.len, vector->options.secret) == status);
  CHECK(bloomwire_inline_external(&external, read_slice, &file, vector->options.secret) == status);
  CHECK(bloomwire_inline_contains_u64(&view, 1) < 0);
  for (const golden_step *step = vector->steps; step < vector->steps + vector->step_count; step++) {
    const int wanted = step->result == ERROR ? step->status : step->result == YES;
    if (status || step->operation != PROBE) continue;
    CHECK(bloomwire_inline_contains(&view, step->bytes.data, step->bytes.len) == wanted);
    CHECK(bloomwire_inline_contains(&external, step->bytes.data, step->bytes.len) == wanted);
  }
}

int main(void) {
  size_t probes = 0;
  for (size_t i = 0; i < COUNT(golden_filters) + COUNT(golden_static); i++) {
    const golden_filter *vector =
        i < COUNT(golden_filters) ? &golden_filters[i] : &golden_static[i - COUNT(golden_filters)];
    const int wanted = opening_status(vector);
    bloomwire_slice file = vector->file;
    bloomwire_inline view, external;
    check_case = vector->name;
    CHECK(bloomwire_inline_open(&view, file.data, file.len, vector->options.secret) == wanted);
    CHECK(bloomwire_inline_external(&external, read_slice, &file, vector->options.secret) == wanted);
    if (wanted == BLOOMWIRE_OK) {
      probes += probe(&view, vector) + probe(&external, vector);
      if (vector->geometry.kind != BLOOMWIRE_KIND_STATIC) build(vector);
    } else {
      CHECK(bloomwire_inline_contains_u64(&view, 1) == BLOOMWIRE_ERROR_INVALID_HANDLE);
    }
  }
  for (size_t i = 0; i < COUNT(golden_blocklists); i++) check_blocklist(&golden_blocklists[i]);
  CHECK(probes > 0);
  return 0;
}
