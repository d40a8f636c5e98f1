package bloomwire;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Plans a filter from two of keys, rate and size: {@code new Sizing().keys(500).bytes(1024).plan()}. */
public final class Sizing {
  private static final int STRUCT_BYTES = 48;

  /** A {@code bloomwire_sizing}, in which 0 means "not given". */
  private final MemorySegment struct = MemorySegment.ofArray(new long[STRUCT_BYTES / 8]);

  public Sizing() {
    struct.set(JAVA_INT, 0, STRUCT_BYTES);
  }

  /** By default, blocked for rates from 10% to 0.1%, and classic elsewhere. */
  public Sizing kind(Kind kind) {
    struct.set(JAVA_INT, 4, kind.ordinal() + 1);
    return this;
  }

  /** Fixes the hash count, k. */
  public Sizing hashes(int hashes) {
    requirePositive("hashes", hashes);
    struct.set(JAVA_INT, 8, hashes);
    return this;
  }

  /** A window's generations, 4 by default. */
  public Sizing generations(int generations) {
    requirePositive("generations", generations);
    struct.set(JAVA_INT, 12, generations);
    return this;
  }

  /** The number of keys, or a window's length in puts. No keys count as one. */
  public Sizing keys(long keys) {
    struct.set(JAVA_LONG, 16, Math.max(1, Abi.count("keys", keys)));
    return this;
  }

  /** The false-positive rate. */
  public Sizing rate(double rate) {
    if (rate == 0) {
      throw new BloomwireException(BloomwireException.Code.INVALID_RATE);
    }
    struct.set(JAVA_DOUBLE, 24, rate);
    return this;
  }

  /** The size, as the most bytes of payload. */
  public Sizing bytes(long bytes) {
    requirePositive("bytes", bytes);
    struct.set(JAVA_LONG, 32, bytes);
    return this;
  }

  /** The size, as bits for each key. */
  public Sizing bitsPerKey(double bits) {
    requirePositive("bitsPerKey", bits);
    struct.set(JAVA_DOUBLE, 40, bits);
    return this;
  }

  public Geometry plan() {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment sizing = arena.allocate(STRUCT_BYTES, 8).copyFrom(struct);
      return Geometry.read(Abi.output(Geometry.STRUCT_BYTES, out -> Abi.run("solve", sizing, out)));
    }
  }

  private static void requirePositive(String name, double value) {
    if (!(value > 0)) {
      throw new IllegalArgumentException(name + " must be above 0");
    }
  }
}
