/* ---- Types ---- */

/* Copies `len` bytes, at most 64, from `offset` in a filter file to `buffer`. Returns 0 on
 * success. It is the type of bloomwire_read_fn. */
typedef int32_t (*bloomwire_inline_read_fn)(void *context, uint64_t offset, void *buffer,
                                            size_t len);

/* One part of a static filter: its record, and where its table and its words start. */
typedef struct bwi_part {
  uint32_t shards, blocks, narrow, columns, salt;
  bwi_offset table, words;
} bwi_part;

/* An open filter. It owns nothing, may be copied, and holds the secret if there is one. Any number
 * of queries may run at once. One that is zeroed, or whose opening failed, answers with errors. */
typedef struct bloomwire_inline {
  uint8_t is_open, kind, hash, flags, hashes, generations, key_type, part_count;
  uint16_t prefix, key_length;
  /* The file is at `bytes`, or behind `read`, and its payload `start` bytes in. */
  const uint8_t *bytes;
  bloomwire_inline_read_fn read;
  void *context;
  bwi_offset start, size;
  uint64_t cells;
  /* SipHash's first state, or mix64's mask. */
  uint64_t state[4];
  /* The payload, if it may change. */
  uint8_t *writable;
  /* For mix64 and 8 hashes in memory, the payload and the lines that may be read and written
   * with no other check. Otherwise the counts are 0. */
  const uint8_t *lines;
  size_t lines_to_read, lines_to_write;
  bwi_part parts[4];
} bloomwire_inline;

/* A file starts with BLMW. */
#define BWI_MAGIC 0x574d4c42UL

/* The bits of 1.0. Doubles from +0 to 1 are ordered like their bits. */
#define BWI_ONE 0x3ff0000000000000ULL

/* The header's flags. */
enum {
  BWI_SECRET = 1,
  BWI_IGNORE_CASE = 2,
  BWI_NFC = 4,
  BWI_CASELESS = 8,
  BWI_SPELLINGS = 16,
  BWI_BLOCKLIST = 64,
  BWI_TEXT_FLAGS = BWI_IGNORE_CASE | BWI_NFC | BWI_CASELESS
};

/* This flag says that a serial number and a signature lie before the payload. */
enum { BWI_STAMPED = 32, BWI_STAMP_BYTES = 128 };

/* Where the header's fields start, as docs/reference/format.md draws them. */
enum {
  BWI_AT_VERSION = 4,
  BWI_AT_KIND = 5,
  BWI_AT_HASH = 6,
  BWI_AT_FLAGS = 7,
  BWI_AT_HASHES = 8,
  BWI_AT_GENERATIONS = 9,
  BWI_AT_KEY_TYPE = 10,
  BWI_AT_RESERVED = 11,
  BWI_AT_PREFIX = 12,
  BWI_AT_KEY_LENGTH = 14,
  BWI_AT_CELLS = 16,
  BWI_AT_METADATA_LEN = 22,
  BWI_AT_PAYLOAD_LEN = 24,
  BWI_AT_CAPACITY = 30,
  BWI_AT_SECRET_CHECK = 36,
  BWI_AT_RATE = 40,
  BWI_AT_SEED = 48,
  BWI_AT_BODY_CRC = 56,
  BWI_AT_HEADER_CRC = 60
};
