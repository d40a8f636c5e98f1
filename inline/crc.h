/* ---- CRC-32 ---- */

/* Moves a CRC on by one byte of zeros, four bits at a time. */
BWI_INLINE uint32_t bwi_crc_step(uint32_t crc) {
  static const uint32_t after[16] BWI_TABLE = {
      0x00000000, 0x1db71064, 0x3b6e20c8, 0x26d930ac, 0x76dc4190, 0x6b6b51f4,
      0x4db26158, 0x5005713c, 0xedb88320, 0xf00f9344, 0xd6d6a3e8, 0xcb61b38c,
      0x9b64c2b0, 0x86d3d2d4, 0xa00ae278, 0xbdbdf21c};
  crc = crc >> 4 ^ BWI_ENTRY(after, crc & 15);
  return crc >> 4 ^ BWI_ENTRY(after, crc & 15);
}

/* Goes on from `crc`, which is neither inverted before nor after. */
BWI_CALLED uint32_t bwi_crc(uint32_t crc, const uint8_t *bytes, size_t len) {
#if BWI_FAST
  /* Eight bytes a step, by tables that are worth making only for a long run. */
  if (len >= 4096) {
    uint32_t after[8][256];
    for (uint32_t byte = 0; byte < 256; byte++) {
      uint32_t entry = byte;
      for (int later = 0; later < 8; later++) after[later][byte] = entry = bwi_crc_step(entry);
    }
    for (; len >= 8; bytes += 8, len -= 8) {
      const uint32_t first = bwi_load32(bytes) ^ crc;
      crc = after[3][bytes[4]] ^ after[2][bytes[5]] ^ after[1][bytes[6]] ^ after[0][bytes[7]] ^
            after[7][first & 255] ^ after[6][first >> 8 & 255] ^ after[5][first >> 16 & 255] ^
            after[4][first >> 24];
    }
  }
#endif
  while (len--) crc = bwi_crc_step(crc ^ *bytes++);
  return crc;
}
