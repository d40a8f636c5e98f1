/* ---- Looking for a digest ---- */

BWI_INLINE int bwi_query(const bloomwire_inline *f, uint64_t digest) {
  if (BWI_IS(f, BLOCKED)) return bwi_probe_blocked(f, BWI_NULL, digest);
  return BWI_IS(f, STATIC) ? bwi_query_static(f, digest) : bwi_query_arrays(f, digest);
}
