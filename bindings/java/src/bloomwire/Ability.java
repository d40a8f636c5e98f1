package bloomwire;

/** What a {@link Kind} may be able to do, in the order of the C header's numbers. */
public enum Ability {
  /** Take keys one at a time. */
  INSERT,
  /** Remove and count keys. */
  REMOVE,
  /** Take part in a union or an intersection. */
  MERGE,
  /** Shrink. */
  FOLD,
  /** Forget its oldest generation. */
  TURN,
  /** Be a {@link Concurrent}. */
  SHARE,
  /** Forget keys by a clock. */
  EXPIRE
}
