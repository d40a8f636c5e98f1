package bloomwire;

/** Which forms of a text are one key. Under a rule, a key must be UTF-8 with no unassigned character. */
public enum Unicode {
  // `cargo xtask names` writes these from bloomwire.h.
  /** Keys are taken as they are spelled. */
  NONE,
  /** Composed and decomposed spellings are one key. */
  NFC,
  /** So are all letter cases and compatibility forms: NFKC with full case folding. */
  CASELESS;
}
