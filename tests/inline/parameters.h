/* The library's parameters, as bloomwire_inline.h takes them. */

#include <bloomwire.h>
#include <bloomwire_inline.h>

#include <string.h>

static inline bloomwire_inline_plan plan_of(const bloomwire_geometry *from) {
  bloomwire_inline_plan plan = {(uint8_t)from->kind, (uint8_t)from->hashes,
                                (uint8_t)from->generations, from->cells, from->capacity, 0};
  memcpy(&plan.rate_bits, &from->rate, 8);
  return plan;
}

static inline bloomwire_inline_options options_of(const bloomwire_options *from,
                                                  bloomwire_slice metadata) {
  const bloomwire_inline_options options = {
      .secret = from->secret, .seed = from->seed, .hash = (uint8_t)from->hash,
      .key_type = (uint8_t)from->key_type, .verbatim = (uint8_t)from->verbatim,
      .ignore_case = (uint8_t)from->ignore_case, .unicode = (uint8_t)from->unicode,
      .prefix = (uint16_t)from->prefix, .key_length = (uint16_t)from->key_length,
      .metadata = metadata.data, .metadata_len = (uint16_t)metadata.len};
  return options;
}
