/* Initializers that give every field its default. */
#define BLOOMWIRE_OPTIONS_INIT {sizeof(bloomwire_options), 0, 0, 0, 0, 0, 0, NULL, 0, 0}
#define BLOOMWIRE_SIZING_INIT {sizeof(bloomwire_sizing), 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}
#define BLOOMWIRE_INFO_INIT \
  {sizeof(bloomwire_info), 0, 0, 0, 0, 0, 0, 0, 0, {0, 0, 0, 0, 0, 0, 0}, NULL, 0, NULL, 0, NULL, \
   0, 0}

/* bloomwire_geometry_bytes at compile time, from a geometry's cells. `bloomwire plan --lang c`
 * prints the geometry for n and p. A scalable filter needs more for each later layer. */
#define BLOOMWIRE_CLASSIC_BYTES(cells) (((cells) + 63) / 64 * 8)
#define BLOOMWIRE_BLOCKED_BYTES(cells) BLOOMWIRE_CLASSIC_BYTES(cells)
#define BLOOMWIRE_COUNTING_BYTES(cells) (((cells) + 15) / 16 * 8)
#define BLOOMWIRE_ELASTIC_BYTES(cells) 232
#define BLOOMWIRE_SCALABLE_BYTES(cells) (64 + BLOOMWIRE_CLASSIC_BYTES(cells))
#define BLOOMWIRE_WINDOW_BYTES(cells, generations) \
  (64 + (generations) * BLOOMWIRE_CLASSIC_BYTES(cells))
#define BLOOMWIRE_TIMED_BYTES(cells, generations) BLOOMWIRE_WINDOW_BYTES(cells, generations)
#define BLOOMWIRE_CUCKOO_BYTES(cells, hashes) \
  (72 + BLOOMWIRE_CLASSIC_BYTES((cells) * ((hashes) + 2)))

/* bloomwire_file_len at compile time. */
#define BLOOMWIRE_FILE_BYTES(payload_bytes, metadata_bytes) \
  (BLOOMWIRE_HEADER_BYTES + ((metadata_bytes) + 63) / 64 * 64 + (payload_bytes))
