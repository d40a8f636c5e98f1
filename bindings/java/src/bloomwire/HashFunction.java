package bloomwire;

/** The hash functions, in the order of their numbers in a file. */
public enum HashFunction {
  /** The default. With a secret it withstands chosen keys. */
  SIPHASH13,
  /** Faster, for keys that you trust. */
  XXH3
}
