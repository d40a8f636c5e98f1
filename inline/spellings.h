/* ---- Spellings ---- */

/* Each parser takes the bytes from `text` up to `end`. If they are its spelling, it writes the key
 * to `out`, which has BWI_ROOM bytes, and gives the key's length. Otherwise it gives 0. */

enum { BWI_LONGEST = BWI_FAST ? 64 : 16, BWI_ROOM = BWI_LONGEST + 4 };

BWI_INLINE unsigned bwi_is_sign(unsigned letter) { return ((letter - '+') & ~2u) == 0; }

/* A hex digit's value, or 256. */
BWI_HELPER unsigned bwi_digit(unsigned letter) {
  if (letter - '0' < 10) return letter - '0';
  letter = (letter | 32) - 'a';
  return letter < 6 ? letter + 10 : 256;
}

/* An even number of bytes, less one `-` before each pair of digits that has a bit in `dashes`. It
 * may give more than BWI_LONGEST, having written only a part. */
BWI_INLINE size_t bwi_parse_hex(const uint8_t *text, const uint8_t *end, uint8_t *out,
                                unsigned dashes) {
  size_t len = 0;
  for (; text != end; text += 2, dashes >>= 1) {
    if (dashes & 1 && *text++ != '-') return 0;
    const unsigned byte = bwi_digit(text[0]) << 4 | bwi_digit(text[1]);
    if (byte > 255) return 0;
    out[len++ % BWI_LONGEST] = BWI_AS(uint8_t, byte);
  }
  return len;
}

/* If `loose`, it takes a plus sign and leading zeros too. */
BWI_HELPER size_t bwi_parse_decimal(const uint8_t *text, const uint8_t *end, uint8_t *out,
                                    int loose) {
  const int sign = *text == '-' ? -1 : 1;
  const uint8_t *const first = text + (sign < 0 || (loose && *text == '+'));
  if (first == end || (!loose && *first == '0' && text + 1 != end)) return 0;

#if BWI_FAST
  if (sign > 0 && end - first < 20) {
    uint64_t number = 0;
    for (text = first; text != end && *text >= '0' && *text <= '9'; text++) {
      number = number * 10 + (*text & 15);
    }
    bwi_store64(out, number);
    return text == end ? 8 : 0;
  }
#endif

  /* The number grows in 17 bytes of two's complement, of which the last is only its sign. */
  for (text = first; text != end; text++) {
    int carry = *text - '0';
    if (BWI_AS(unsigned, carry) > 9) return 0;
    carry *= sign;
    for (unsigned at = 0; at < 17; at++) {
      if (text != first) carry += out[at] * 10;
      out[at] = BWI_AS(uint8_t, carry);
      carry = (carry - out[at]) / 256;
    }
    if (BWI_AS(uint8_t, out[16] + 1) > 1) return 0;
  }
  size_t len = 8;
  for (unsigned at = 8; at < 16; at++) {
    if (out[at] != out[16]) len = 16;
  }
  /* A negative number needs its top bit. */
  if (out[7] < (out[16] & 128)) len = 16;
  return out[15] < (out[16] & 128) ? 0 : len;
}

BWI_HELPER size_t bwi_parse_address(const uint8_t *text, const uint8_t *end, uint8_t *out) {
  /* `gap` is where `::` stands, and `octets` counts the parts of an IPv4 address. */
  uint8_t *to = out, *gap = BWI_NULL;
  unsigned octets = 0;
  if (*text == ':' && (++text == end || *text != ':')) return 0;
  for (;;) {
    const uint8_t *const first = text;
    unsigned hex = 0, decimal = 0, digit;
    for (; text != end && (digit = bwi_digit(*text)) < 16; text++) {
      if (text - first == 4) return 0;
      hex = hex << 4 | digit;
      decimal = digit > 9 || (text != first && !decimal) ? 256 : decimal * 10 + digit;
    }
    const int is_empty = text == first, next = text == end ? -1 : *text++;
    if (to > out + 15) return 0;
    if (octets || next == '.') {
      if (is_empty || decimal > 255 || next != (++octets == 4 ? -1 : '.')) return 0;
      *to++ = BWI_AS(uint8_t, decimal);
    } else if (is_empty) {
      if (gap || next != ':') return 0;
      gap = to;
      if (text == end) break;
    } else {
      if (next != ':' && next >= 0) return 0;
      *to++ = BWI_AS(uint8_t, hex >> 8);
      *to++ = BWI_AS(uint8_t, hex);
    }
    if (next < 0) break;
  }
  if (!gap) return to == out + (to == out + octets ? 4 : 16) ? BWI_AS(size_t, to - out) : 0;
  if (to == out + 16) return 0;
  for (uint8_t *at = out + 16; at != gap;) *--at = to == gap ? 0 : *--to;
  return 16;
}

/* Whether the bytes are those of an IPv6 address that stands for an IPv4 address. */
BWI_INLINE int bwi_is_mapped(const uint8_t *key, size_t len) {
  if (len != 16) return 0;
  for (unsigned at = 0; at < 12; at++) {
    if (key[at] != (at < 10 ? 0 : 255)) return 0;
  }
  return 1;
}

BWI_INLINE int bwi_takes_hex(const bloomwire_inline *f) {
  return f->key_type == BLOOMWIRE_KEY_TYPE_HEX && !f->key_length;
}

/* Takes one step of the format's table of spellings, if one applies, and moves `key` and `len` to
 * its result. */
BWI_INLINE int bwi_step(const bloomwire_inline *f, const uint8_t **key, size_t *len, uint8_t *out) {
  const uint8_t *const text = *key;
  size_t parsed = 0;
  if (*len == 0) return 0;
  const uint8_t *const end = text + *len;
  const int is_uuid = *len == 36 && text[8] == '-';
  if (is_uuid || (bwi_takes_hex(f) && *len % 2 == 0)) {
    const int skips = !is_uuid && ((text[0] == '0' && (text[1] | 32) == 'x') ||
                                   (text[0] == '\\' && text[1] == 'x'));
    if (skips && *len == 2) {
      *len = 0;
      return 1;
    }
    parsed = bwi_parse_hex(text + 2 * skips, end, out, is_uuid ? 0x550 : 0);
  }
  if (!parsed) parsed = bwi_parse_decimal(text, end, out, f->key_type == BLOOMWIRE_KEY_TYPE_INT);
  if (!parsed) parsed = bwi_parse_address(text, end, out);
  if (!parsed && !bwi_is_mapped(text, *len)) return 0;
  for (unsigned at = 0; !parsed && at < 4; at++) out[at] = text[12 + at];
  *key = out;
  *len = parsed ? parsed : 4;
  return 1;
}

/* How many letters from `a` on may be in a spelling. The lower case of a prefix's \ is the 28th. */
enum { BWI_HEX_LETTERS = 6, BWI_PREFIX_LETTERS = 28 };

/* The scores of bwi_score. Three dots, seven colons or two colons in a row make an address. */
enum { BWI_DECIMAL = 0, BWI_PLAIN = 1, BWI_COLON = 4, BWI_DOT = 10, BWI_SPELLED = 28 };

/* Stands in for the parsers, in a fifth of their flash. Every key to which a step applies scores
 * BWI_DECIMAL or at least BWI_SPELLED, and few others do. The key is not empty. */
BWI_HELPER uint32_t bwi_score(const bloomwire_inline *f, const uint8_t *key, size_t len) {
  const unsigned letters = bwi_takes_hex(f) ? BWI_PREFIX_LETTERS : BWI_HEX_LETTERS;
  uint32_t score = BWI_SPELLED;
  if (letters == BWI_HEX_LETTERS && len != 36) {
    /* Only under key type int may a decimal have a leading zero. */
    score = !((*key ^ '0') | f->key_type) && len > 1;
  }
  for (size_t at = bwi_is_sign(*key); at < len; at++) {
    const unsigned byte = key[at];
    if (byte - '0' > 9) {
      if (byte == ':') {
        score += at && key[at - 1] == ':' ? BWI_SPELLED : BWI_COLON;
      } else if (byte == '.') {
        score += BWI_DOT;
      } else if ((byte | 32) - 'a' < letters || byte == '-') {
        score |= BWI_PLAIN;
      } else {
        const int may_be_mapped = len == 16 && bwi_load32(key + 8) == 0xffff0000;
        return may_be_mapped ? BWI_SPELLED : BWI_PLAIN;
      }
    }
    /* An address has a dot or a colon among its first five bytes. */
    if (score == BWI_PLAIN && at > 3) break;
  }
  return score;
}

/* Whether 8 bytes are digits, after an optional sign. */
BWI_INLINE int bwi_is_ambiguous(const uint8_t *key) {
  for (unsigned at = bwi_is_sign(*key); at < 8; at++) {
    if (key[at] < '0' || key[at] > '9') return 0;
  }
  return 1;
}

/* Whether some spelling has this byte: a hex digit, or one of + - . : X \ x */
BWI_INLINE int bwi_is_letter(unsigned byte) {
  const uint32_t letters = byte < 64 ? 0x07ff6800 : byte < 96 ? 0x1100007e : 0x0100007e;
  return byte - 32 < 96 && letters >> byte % 32 & 1;
}

/* A quick test, which is false only for a key that is no spelling. */
BWI_INLINE int bwi_may_be_spelling(const uint8_t *key, size_t len) {
  if (len > 0 && bwi_is_letter(key[0]) && bwi_is_letter(key[len - 1])) return 1;
  return bwi_is_mapped(key, len);
}

/* The same for an integer's bytes. It is true of 1 in 37 million. */
BWI_INLINE int bwi_may_be_spelling_u64(uint64_t key) {
  if (BWI_FAST && BWI_LIKELY(~(key | key >> 1) & 0x2020202020202020ULL)) return 0;
  for (int left = 8; left > 0; left--, key >>= 8) {
    if (!bwi_is_letter(BWI_AS(uint8_t, key))) return 0;
  }
  return 1;
}
