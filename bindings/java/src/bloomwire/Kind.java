package bloomwire;

/** The kinds of filter, in the order of their numbers in a file. */
public enum Kind {
  // `cargo xtask names` writes these from bloomwire.h.
  /** Bits anywhere in the filter: little memory, and the lowest rates. */
  CLASSIC,
  /** All of a key's bits in one 64-byte line: the fastest. */
  BLOCKED,
  /** Classic with 4-bit counters, so that keys can be removed. */
  COUNTING,
  /** Adds layers as keys arrive, for an unknown key count. */
  SCALABLE,
  /** Remembers the latest insert calls, and forgets older ones. */
  WINDOW,
  /** Built once from all its keys, in the least memory. It can keep listed keys out for certain. */
  STATIC,
  /** A fingerprint for each key, so that keys can be removed in little memory. */
  CUCKOO,
  /** Remembers keys for a length of time, and then forgets them. */
  TIMED,
  /** Needs no size: it grows with its keys, merges with any other, and can be made to remove. */
  ELASTIC;

  public boolean supports(Ability ability) {
    return Native.supports(code(), ability.ordinal() + 1);
  }

  int code() {
    return ordinal() + 1;
  }
}
