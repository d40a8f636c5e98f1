/* tests/vectors/filters.json as C data. The test runner writes golden.inc from that file. */

#ifndef GOLDEN_H
#define GOLDEN_H

#include <bloomwire.h>

typedef enum { INSERT, REMOVE, TURN, PROBE } golden_operation;
typedef enum { NO, YES, ERROR } golden_result;

typedef struct {
  golden_operation operation;
  /* `data` is NULL if the key is the integer. */
  bloomwire_slice bytes;
  uint64_t integer;
  golden_result result;
  uint64_t digest;
} golden_step;

typedef struct {
  const char *name;
  bloomwire_geometry geometry;
  bloomwire_options options;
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

#include "golden.inc"

#endif
