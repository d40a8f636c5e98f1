package bloomwire;

/** How a line of text spells a key. */
public enum KeyType {
  // `cargo xtask names` writes these from bloomwire.h.
  /** A line of text spells a key as its own bytes. */
  TEXT,
  /** A line of text spells a key in hexadecimal. */
  HEX,
  /** A line of text spells a key as a decimal integer. */
  INT;
}
