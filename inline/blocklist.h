/* ---- Filters of domains or addresses ---- */

/* Where the fields of the table start, which is the start of the stored metadata. */
enum { BWI_AT_EXCEPTIONS = 2, BWI_AT_LEVELS = 4, BWI_AT_ITS_LEVELS = 28, BWI_AT_OFFSETS = 52 };

/* The bytes in the longest name, the last level of a name, and the first of an IPv4 block. */
enum { BWI_LONGEST_NAME = 253, BWI_DEEPEST = 64, BWI_FIRST_V4 = 129 };

BWI_INLINE const uint8_t *bwi_fetch_table(const bloomwire_inline *f, unsigned at, uint8_t *buffer,
                                          size_t len) {
  return bwi_fetch(f, BWI_AS(bwi_offset, BLOOMWIRE_HEADER_BYTES) + at - f->start, buffer, len);
}

/* Puts a name in lower case, from text or from a DNS message. Gives its length, or an error. */
BWI_INLINE int bwi_read_name(const uint8_t *key, size_t len, uint8_t *name) {
  if (len == 0 || len > BWI_LONGEST_NAME + 2) return BLOOMWIRE_ERROR_SPELLING;
  const int is_wire = key[len - 1] == 0;
  unsigned left = is_wire ? *key++ : 0;
  if (len == 1 && (is_wire || *key == '.')) return 0;
  len -= is_wire ? 2 : key[len - 1] == '.';
  if (len == 0 || len > BWI_LONGEST_NAME || left > 63) return BLOOMWIRE_ERROR_SPELLING;
  for (size_t at = 0; at < len; at++) {
    unsigned byte = key[at];
    if (is_wire ? left-- == 0 : byte == '.') {
      if (at == 0 || at + 1 == len || name[at - 1] == '.' || byte > 63) return BLOOMWIRE_ERROR_SPELLING;
      left = is_wire ? byte : 0;
      byte = '.';
    } else if (byte - 'A' < 26) {
      byte += 32;
    } else if (byte - 'a' > 25 && byte - '0' > 9 && byte != '-' && byte != '_') {
      if (!is_wire) return byte > 127 ? BLOOMWIRE_ERROR_NO_UNICODE : BLOOMWIRE_ERROR_SPELLING;
      byte = '?';
    }
    name[at] = BWI_AS(uint8_t, byte);
  }
  return left ? BLOOMWIRE_ERROR_SPELLING : BWI_AS(int, len);
}

/* An address's text, perhaps in brackets or with a zone. Gives the number of octets, or 0. */
BWI_INLINE size_t bwi_read_address(const uint8_t *key, size_t len, uint8_t *octets) {
  const uint8_t *end = key + len, *zone;
  if (len > 1 && *key == '[' && end[-1] == ']') key++, end--;
  for (zone = key; zone != end && *zone != '%';) zone++;
  len = zone == key ? 0 : bwi_parse_address(key, zone, octets);
  for (const uint8_t *at = zone; at != end; at++) {
    if (len != 16 || zone + 1 == end || *at == '/') return 0;
  }
  return len;
}

/* Whether the table has this exception. */
BWI_INLINE int bwi_is_exception(const bloomwire_inline *f, const uint8_t *head, unsigned level,
                                const uint8_t *bytes, size_t len) {
  for (unsigned low = 0, high = bwi_load16(head + BWI_AT_EXCEPTIONS); low < high;) {
    uint8_t buffer[4];
    const unsigned middle = low + (high - low) / 2;
    const uint8_t *got = bwi_fetch_table(f, BWI_AT_OFFSETS + 2 * middle, buffer, 4);
    if (!got) return BLOOMWIRE_ERROR_IO;
    const unsigned start = bwi_load16(got), end = bwi_load16(got + 2);
    if (start >= end || end > bwi_load16(head)) return BLOOMWIRE_ERROR_MALFORMED;
    int order = 0;
    for (unsigned at = 0; !order && at < end - start; at++) {
      if ((got = bwi_fetch_table(f, start + at, buffer, 1)) == BWI_NULL) return BLOOMWIRE_ERROR_IO;
      order = at > len ? 1 : *got - (at ? bytes[at - 1] : BWI_AS(int, level));
    }
    if (!order && end - start > len) return 1;
    if (order > 0) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return 0;
}

/* Looks for each entry that includes a name or an address: in the payload if `levels` is
 * BWI_AT_LEVELS, and otherwise among the exceptions. */
BWI_CALLED int bwi_any_around(const bloomwire_inline *f, const uint8_t *head, unsigned levels,
                              const uint8_t *key, size_t len) {
  const int is_name = f->key_type == BLOOMWIRE_KEY_TYPE_DOMAIN;
  const unsigned first = !is_name && len == 4 ? BWI_FIRST_V4 : 0;
  const unsigned last = is_name ? BWI_AS(unsigned, BWI_DEEPEST) : first + 8 * BWI_AS(unsigned, len);
  size_t start = len + 1;
  uint8_t block[16];
  for (unsigned level = first; level <= last; level++) {
    const uint8_t *bytes = key;
    size_t size = len;
    if (is_name && level > 0) {
      if (start == 0) break;
      if (level % 2) {
        for (start--; start > 0 && key[start - 1] != '.';) start--;
      }
      bytes += start;
      size -= start;
    }
    if (!(head[levels + level / 8] >> level % 8 & 1)) continue;
    for (unsigned at = 0, kept = level - first; !is_name && at < len; at++) {
      block[at] = BWI_AS(uint8_t, kept < 8 ? key[at] & 0xff00u >> kept : key[at]);
      kept = kept < 8 ? 0 : kept - 8;
      bytes = block;
    }
    const int answer =
        levels == BWI_AT_LEVELS
            ? bwi_query(f, bwi_siphash_of(f, bytes, size) + bwi_times(level, BWI_STEP))
            : bwi_is_exception(f, head, level, bytes, size);
    if (answer) return answer;
  }
  return 0;
}

/* Whether an entry may cover a name or an address's octets, and no exception does. */
BWI_HELPER int bwi_covers(const bloomwire_inline *f, const uint8_t *key, size_t len) {
  uint8_t buffer[BWI_AT_OFFSETS];
  if (f->start < 2 * BLOOMWIRE_HEADER_BYTES) return BLOOMWIRE_ERROR_MALFORMED;
  const uint8_t *const head = bwi_fetch_table(f, 0, buffer, sizeof buffer);
  if (!head) return BLOOMWIRE_ERROR_IO;
  const uint32_t size = bwi_load16(head), count = bwi_load16(head + BWI_AT_EXCEPTIONS);
  if (size < BWI_AT_OFFSETS + 2 + 2 * count || size > f->start - BLOOMWIRE_HEADER_BYTES) {
    return BLOOMWIRE_ERROR_MALFORMED;
  }
  if (f->key_type == BLOOMWIRE_KEY_TYPE_IP && bwi_is_mapped(key, len)) key += 12, len = 4;
  const int answer = len ? bwi_any_around(f, head, BWI_AT_LEVELS, key, len) : 0;
  if (answer != BLOOMWIRE_MAYBE || count == 0) return answer;
  const int excepted = bwi_any_around(f, head, BWI_AT_ITS_LEVELS, key, len);
  return excepted < 0 ? excepted : !excepted;
}

BWI_CALLED int bwi_contains_listed(const bloomwire_inline *f, const uint8_t *key, size_t len) {
  uint8_t room[BWI_LONGEST_NAME];
  if (!key) return len ? BLOOMWIRE_ERROR_INVALID_ARGUMENT : BLOOMWIRE_ERROR_SPELLING;
  if (f->key_type == BLOOMWIRE_KEY_TYPE_DOMAIN) {
    const int name_len = bwi_read_name(key, len, room);
    return name_len < 0 ? name_len : bwi_covers(f, room, BWI_AS(size_t, name_len));
  }
  /* Four bytes can be both an IPv6 address's text and an IPv4 address's octets. */
  int are_octets = len == 4 || (len == 16 && *key < '0');
  for (size_t at = 0; len == 16 && at < 16; at++) are_octets |= key[at] < ' ' || key[at] > '~';
  const size_t octets = bwi_read_address(key, len, room);
  if (!octets && !are_octets) return BLOOMWIRE_ERROR_SPELLING;
  const int answer = octets ? bwi_covers(f, room, octets) : BLOOMWIRE_ABSENT;
  return answer || !are_octets ? answer : bwi_covers(f, key, len);
}
