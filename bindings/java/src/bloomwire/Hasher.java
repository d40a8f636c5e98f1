package bloomwire;

import java.io.Serializable;
import java.util.List;
import java.util.Objects;

/** A hash function with its seed and key rules, all of which a file stores. Start from {@link #DEFAULT}. */
public final class Hasher implements Serializable {
  private static final long serialVersionUID = 1;

  /** SipHash-1-3 with seed 0, over whole keys. */
  public static final Hasher DEFAULT = new Hasher(HashFunction.SIPHASH13, 0, false, 0, 0, KeyType.TEXT, Unicode.NONE, false);

  private final HashFunction hash;
  private final long seed;
  private final boolean ignoreCase;
  private final int prefix;
  private final int keyLength;
  private final KeyType keyType;
  private final Unicode unicode;
  private final boolean verbatim;

  Hasher(HashFunction hash, long seed, boolean ignoreCase, int prefix, int keyLength, KeyType keyType, Unicode unicode, boolean verbatim) {
    if ((prefix | keyLength) >>> 16 != 0) {
      throw new IllegalArgumentException("prefix and keyLength must be from 0 to 65,535");
    }
    this.hash = Objects.requireNonNull(hash, "hash");
    this.seed = seed;
    this.ignoreCase = ignoreCase;
    this.prefix = prefix;
    this.keyLength = keyLength;
    this.keyType = Objects.requireNonNull(keyType, "keyType");
    this.unicode = Objects.requireNonNull(unicode, "unicode");
    this.verbatim = verbatim;
  }

  public HashFunction hash() {
    return hash;
  }

  /** A public number that chooses which keys are false positives. */
  public long seed() {
    return seed;
  }

  /** Whether A to Z count as a to z. */
  public boolean ignoreCase() {
    return ignoreCase;
  }

  /** The bytes to keep of each key, or 0 for all. */
  public int prefix() {
    return prefix;
  }

  /** The length in bytes that every key must have, or 0 for any. */
  public int keyLength() {
    return keyLength;
  }

  public KeyType keyType() {
    return keyType;
  }

  public Unicode unicode() {
    return unicode;
  }

  /** Whether keys are the bytes that they are, so that 7 and "7" are two keys. MIX64 always has it so. */
  public boolean verbatim() {
    return verbatim || hash == HashFunction.MIX64;
  }

  public Hasher withVerbatim(boolean verbatim) {
    return new Hasher(hash, seed, ignoreCase, prefix, keyLength, keyType, unicode, verbatim);
  }

  public Hasher withHash(HashFunction hash) {
    return new Hasher(hash, seed, ignoreCase, prefix, keyLength, keyType, unicode, verbatim);
  }

  public Hasher withSeed(long seed) {
    return new Hasher(hash, seed, ignoreCase, prefix, keyLength, keyType, unicode, verbatim);
  }

  public Hasher withIgnoreCase(boolean ignoreCase) {
    return new Hasher(hash, seed, ignoreCase, prefix, keyLength, keyType, unicode, verbatim);
  }

  public Hasher withPrefix(int prefix) {
    return new Hasher(hash, seed, ignoreCase, prefix, keyLength, keyType, unicode, verbatim);
  }

  public Hasher withKeyLength(int keyLength) {
    return new Hasher(hash, seed, ignoreCase, prefix, keyLength, keyType, unicode, verbatim);
  }

  public Hasher withKeyType(KeyType keyType) {
    return new Hasher(hash, seed, ignoreCase, prefix, keyLength, keyType, unicode, verbatim);
  }

  public Hasher withUnicode(Unicode unicode) {
    return new Hasher(hash, seed, ignoreCase, prefix, keyLength, keyType, unicode, verbatim);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Hasher && values().equals(((Hasher) other).values());
  }

  @Override
  public int hashCode() {
    return values().hashCode();
  }

  @Override
  public String toString() {
    return String.format(
        "Hasher[hash=%s, seed=%s, ignoreCase=%s, prefix=%s, keyLength=%s, keyType=%s, unicode=%s, verbatim=%s]", values().toArray());
  }

  private List<Object> values() {
    return List.of(hash, seed, ignoreCase, prefix, keyLength, keyType, unicode, verbatim());
  }

  /** Whether integers are refused, since their text would be another key. */
  boolean isForText() {
    return !verbatim() && (ignoreCase || prefix != 0 || unicode != Unicode.NONE);
  }

  long[] fields() {
    return new long[] {hash.ordinal() + 1, seed, ignoreCase ? 1 : 0, prefix, keyLength, keyType.ordinal(), unicode.ordinal(), verbatim ? 1 : 0};
  }

  static Hasher of(long[] fields) {
    HashFunction hash = HashFunction.values()[(int) fields[0] - 1];
    KeyType type = KeyType.values()[(int) fields[5]];
    Unicode unicode = Unicode.values()[(int) fields[6]];
    return new Hasher(hash, fields[1], fields[2] != 0, (int) fields[3], (int) fields[4], type, unicode, fields[7] != 0);
  }
}
