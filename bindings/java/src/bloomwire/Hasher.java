package bloomwire;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/**
 * A hash function with its seed and key rules, all of which a file stores. Start from {@link #DEFAULT}.
 *
 * @param seed a public number that chooses which keys are false positives
 * @param ignoreCase whether A to Z count as a to z
 * @param prefix the bytes to keep of each key, or 0 for all
 * @param keyLength the length in bytes that every key must have, or 0 for any
 */
public record Hasher(HashFunction hash, long seed, boolean ignoreCase, int prefix, int keyLength, KeyType keyType) {
  /** SipHash-1-3 with seed 0, over whole keys. */
  public static final Hasher DEFAULT = new Hasher(HashFunction.SIPHASH13, 0, false, 0, 0, KeyType.TEXT);

  private static final int STRUCT_BYTES = 40;

  public Hasher {
    Objects.requireNonNull(hash, "hash");
    Objects.requireNonNull(keyType, "keyType");
    if ((prefix | keyLength) >>> 16 != 0) {
      throw new IllegalArgumentException("prefix and keyLength must be from 0 to 65,535");
    }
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
