package bloomwire;

/** Which spellings of a text are one key. Under a rule, a key must be UTF-8 with no unassigned character. */
public enum Unicode {
  /** A key is its bytes. */
  NONE,
  /** Composed and decomposed spellings are one key. */
  NFC,
  /** So are all letter cases and compatibility forms: NFKC with full case folding. */
  CASELESS
}
