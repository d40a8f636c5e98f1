package bloomwire;

/** How the command line spells a filter's keys. Only a {@code TEXT} filter takes strings here. */
public enum KeyType {
  TEXT,
  HEX,
  INT
}
