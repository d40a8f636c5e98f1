/* What the C and C++ test programs share. Each runs in an empty folder, and stops at its first
 * failed check. */

#ifndef CHECK_H
#define CHECK_H

#include <bloomwire.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(...) check((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
#define STATUS(wanted, call) check_status((wanted), (call), #call, __FILE__, __LINE__)
#define OK(call) STATUS(BLOOMWIRE_OK, call)
#define ABSENT(call) STATUS(BLOOMWIRE_ABSENT, call)
#define MAYBE(call) STATUS(BLOOMWIRE_MAYBE, call)
#define FAILS(error, call) STATUS(BLOOMWIRE_ERROR_##error, call)
#define COUNT(array) (sizeof(array) / sizeof *(array))
#define EACH_KIND(kind) \
  for (uint32_t kind = 1; (check_case = bloomwire_kind_name(kind)) || (check_case = "", 0); kind++)
#define CAN(kind, ability) (bloomwire_kind_supports(kind, BLOOMWIRE_ABILITY_##ability) == 1)
#define EACH_KIND_THAT_CAN(kind, ability) EACH_KIND(kind) if (CAN(kind, ability))

/* Names the case at hand, for a failure inside a loop. */
static const char *check_case = "";

static inline void check(int holds, const char *what, const char *file, int line) {
  if (holds) return;
  fprintf(stderr, "%s:%d: failed: %s %s\n", file, line, what, check_case);
  abort();
}

static inline void check_status(bloomwire_status wanted, bloomwire_status got, const char *what,
                                const char *file, int line) {
  if (got != wanted) {
    fprintf(stderr, "wanted %d (%s), got %d (%s)\n", (int)wanted, bloomwire_strerror(wanted),
            (int)got, bloomwire_strerror(got));
  }
  check(got == wanted, what, file, line);
}

static inline int near(double value, double wanted, double margin) {
  return value >= wanted - margin && value <= wanted + margin;
}

static inline int all_bytes_are(int byte, const void *start, size_t len) {
  for (size_t i = 0; i < len; i++) {
    if (((const uint8_t *)start)[i] != byte) return 0;
  }
  return 1;
}

#endif
