/* tests/vectors/filters.json as C data. The test runner writes golden.inc from that file. */

#ifndef GOLDEN_H
#define GOLDEN_H

#include <bloomwire.h>

typedef enum {
  INSERT,
  REMOVE,
  TURN,
  START_CLOCK,
  ADVANCE,
  /* For a static filter's builder. A range is the integers from `integer` up to `end`. */
  EXCLUDE,
  INSERT_RANGE,
  EXCLUDE_RANGE,
  PROBE
} golden_operation;
typedef enum { NO, YES, ERROR } golden_result;

typedef struct {
  golden_operation operation;
  /* `data` is NULL if the key is the integer. */
  bloomwire_slice bytes;
  uint64_t integer;
  golden_result result;
  /* Which error, if the result is one. */
  bloomwire_status status;
  uint64_t digest, duration, now, end;
} golden_step;

typedef struct {
  const char *name;
  bloomwire_geometry geometry;
  bloomwire_options options;
  const bloomwire_kind_part *(*use_kind)(void);
  const bloomwire_hash_part *(*use_hash)(void);
  bloomwire_slice metadata, file;
  /* The operations, and then the probes. */
  const golden_step *steps;
  size_t step_count;
} golden_filter;

typedef struct {
  const char *name;
  bloomwire_slice first, second, both, common, folded_payload;
  uint64_t folded_cells;
} golden_combination;

/* A program that links no library defines this as NULL. */
#ifndef USE
#define USE(part) bloomwire_use_##part
#endif

#include "golden.inc"

#endif
