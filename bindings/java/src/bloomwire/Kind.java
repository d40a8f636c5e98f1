package bloomwire;

/** The kinds of filter, in the order of their numbers in a file. */
public enum Kind {
  /** Bits anywhere in the filter: the least memory, and the lowest rates. */
  CLASSIC,
  /** All of a key's bits in one 64-byte line: the fastest. */
  BLOCKED,
  /** Classic with 4-bit counters, so that keys can be removed. */
  COUNTING,
  /** Adds layers as keys arrive, for an unknown key count. */
  SCALABLE,
  /** Remembers the latest puts, as many as its capacity, and forgets older ones. */
  WINDOW
}
