package bloomwire;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Objects;

/** A hash function with its seed and key rules, all of which a file stores. Start from {@link #DEFAULT}. */
public final class Hasher {
  /** SipHash-1-3 with seed 0, over whole keys. */
  public static final Hasher DEFAULT = new Hasher(HashFunction.SIPHASH13, 0, false, 0, 0, KeyType.TEXT);

  private static final int STRUCT_BYTES = 40;

  // Not a record, whose constructor and patterns would break when a rule is added.
  private final HashFunction hash;
  private final long seed;
  private final boolean ignoreCase;
  private final int prefix;
  private final int keyLength;
  private final KeyType keyType;

  Hasher(HashFunction hash, long seed, boolean ignoreCase, int prefix, int keyLength, KeyType keyType) {
    if ((prefix | keyLength) >>> 16 != 0) {
      throw new IllegalArgumentException("prefix and keyLength must be from 0 to 65,535");
    }
    this.hash = Objects.requireNonNull(hash, "hash");
    this.seed = seed;
    this.ignoreCase = ignoreCase;
    this.prefix = prefix;
    this.keyLength = keyLength;
    this.keyType = Objects.requireNonNull(keyType, "keyType");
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

  public Hasher withHash(HashFunction hash) {
    return new Hasher(hash, seed, ignoreCase, prefix, keyLength, keyType);
  }

  public Hasher withSeed(long seed) {
    return new Hasher(hash, seed, ignoreCase, prefix, keyLength, keyType);
  }

  public Hasher withIgnoreCase(boolean ignoreCase) {
    return new Hasher(hash, seed, ignoreCase, prefix, keyLength, keyType);
  }

  public Hasher withPrefix(int prefix) {
    return new Hasher(hash, seed, ignoreCase, prefix, keyLength, keyType);
  }

  public Hasher withKeyLength(int keyLength) {
    return new Hasher(hash, seed, ignoreCase, prefix, keyLength, keyType);
  }

  public Hasher withKeyType(KeyType keyType) {
    return new Hasher(hash, seed, ignoreCase, prefix, keyLength, keyType);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Hasher hasher && fields().equals(hasher.fields());
  }

  @Override
  public int hashCode() {
    return fields().hashCode();
  }

  @Override
  public String toString() {
    return "Hasher[hash=%s, seed=%s, ignoreCase=%s, prefix=%s, keyLength=%s, keyType=%s]".formatted(fields().toArray());
  }

  private List<Object> fields() {
    return List.of(hash, seed, ignoreCase, prefix, keyLength, keyType);
  }

  /** As a {@code bloomwire_options}. */
  MemorySegment write(Arena arena, MemorySegment secret) {
    MemorySegment struct = arena.allocate(STRUCT_BYTES, 8);
    int[] head = {STRUCT_BYTES, hash.ordinal() + 1, ignoreCase ? 1 : 0, prefix, keyLength, keyType.ordinal()};
    struct.copyFrom(MemorySegment.ofArray(head));
    struct.set(JAVA_LONG, 24, seed);
    struct.set(ADDRESS, 32, secret);
    return struct;
  }
}
