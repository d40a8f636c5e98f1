package bloomwire;

/** The hash functions, in the order of their numbers in a file. */
public enum HashFunction {
  /** The default. With a secret it withstands chosen keys. */
  SIPHASH13,
  /** Faster, for keys that you trust. */
  XXH3,
  /** The fastest, for integers and other 8-byte keys that you trust. */
  MIX64
}
