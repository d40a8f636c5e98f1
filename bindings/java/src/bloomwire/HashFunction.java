package bloomwire;

/** The function that turns a key into its digest. */
public enum HashFunction {
  // `cargo xtask names` writes these from bloomwire.h.
  /** SipHash-1-3: small, and with a secret it withstands chosen keys. */
  SIPHASH13,
  /** XXH3-64: faster, for keys that you trust. */
  XXH3,
  /** The fastest, for trusted keys of 8 bytes, such as integers. It takes no others. */
  MIX64;
}
