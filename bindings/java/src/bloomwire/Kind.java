package bloomwire;

/** The kinds of filter, in the order of their numbers in a file. */
public enum Kind {
  /** Bits anywhere in the filter: little memory, and the lowest rates. */
  CLASSIC,
  /** All of a key's bits in one 64-byte line: the fastest. */
  BLOCKED,
  /** Classic with 4-bit counters, so that keys can be removed. */
  COUNTING,
  /** Adds layers as keys arrive, for an unknown key count. */
  SCALABLE,
  /** Remembers the latest puts, as many as its capacity, and forgets older ones. */
  WINDOW,
  /** A fixed list in the least memory, which a {@link Builder} makes from all its keys at once. */
  STATIC,
  /** Removes keys in a quarter of a counting filter's memory, and refuses a put when it is full. */
  CUCKOO,
  /** Remembers each key for a time: see {@link Filter#startClock}. */
  TIMED;

  public boolean supports(Ability ability) {
    return Native.supports(code(), ability.ordinal() + 1);
  }

  int code() {
    return ordinal() + 1;
  }
}
