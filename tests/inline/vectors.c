/* The golden files through bloomwire_inline.h. It links no library, so it runs on any CPU. */

#define USE(part) NULL

#include "../c/check.h"
#include "../c/golden.h"

#include <bloomwire_inline.h>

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
      kind != BLOOMWIRE_KIND_STATIC) {
    return BLOOMWIRE_ERROR_MISMATCH_KIND;
  }
  return hash == BLOOMWIRE_HASH_XXH3 ? BLOOMWIRE_ERROR_MISMATCH_HASH : BLOOMWIRE_OK;
}

static int is_ascii(const golden_step *step) {
  uint64_t all = step->integer;
  for (size_t i = 0; i < step->bytes.len; i++) all |= ((const uint8_t *)step->bytes.data)[i];
  return (all & 0x8080808080808080) == 0;
}

static size_t probe(const bloomwire_inline *f, const golden_filter *vector) {
  size_t probes = 0;
  for (const golden_step *step = vector->steps; step < vector->steps + vector->step_count; step++) {
    if (step->operation != PROBE) continue;
    const int answer = step->bytes.data
                           ? bloomwire_inline_contains(f, step->bytes.data, step->bytes.len)
                           : bloomwire_inline_contains_u64(f, step->integer);
    if (vector->options.unicode && !is_ascii(step) && step->status != BLOOMWIRE_ERROR_KEY_LENGTH) {
      CHECK(answer == BLOOMWIRE_ERROR_NO_UNICODE);
    } else {
      CHECK(answer == (step->result == ERROR ? step->status : step->result == YES));
    }
    probes++;
  }
  return probes;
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
    } else {
      CHECK(bloomwire_inline_contains_u64(&view, 1) == BLOOMWIRE_ERROR_INVALID_HANDLE);
    }
  }
  CHECK(probes > 0);
  return 0;
}
