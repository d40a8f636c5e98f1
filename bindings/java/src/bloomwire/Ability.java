package bloomwire;

/** Something that a {@link Kind} may be able to do. */
public enum Ability {
  // `cargo xtask names` writes these from bloomwire.h.
  /** The kind takes more keys. */
  INSERT,
  /** It removes and counts keys. */
  REMOVE,
  /** It unites and intersects with a filter of the same shape. */
  MERGE,
  /** It shrinks without the keys. */
  FOLD,
  /** It forgets its oldest generation on request. */
  TURN,
  /** It can be a `bloomwire_concurrent`. */
  SHARE,
  /** It forgets keys as a clock advances. */
  EXPIRE;
}
