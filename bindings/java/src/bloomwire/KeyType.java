package bloomwire;

/** How a line of text spells a key. */
public enum KeyType {
  // `cargo xtask names` writes these from bloomwire.h.
  /** A line of text spells a key as its own bytes. */
  TEXT,
  /** A line of text spells a key in hexadecimal. */
  HEX,
  /** A line of text spells a key as a decimal integer. */
  INT,
  /** A key is a domain name, as text or as in a DNS message. An insert also takes `||name^` for the name with its subdomains, `*.name` for the subdomains alone, and `@@` before an exception. */
  DOMAIN,
  /** A key is an IP address, as text or as its 4 or 16 octets. An insert also takes a block such as `192.0.2.0/24`, a range `first-last`, and `@@` before an exception. */
  IP;
}
