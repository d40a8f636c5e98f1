package bloomwire;

/**
 * Plans a filter from two of keys, rate and size: {@code new Sizing().keys(500).bytes(1024).plan()}.
 * A rate alone plans an elastic filter.
 */
public final class Sizing {
  /** Those of a {@code bloomwire_sizing}, in which 0 means "not given". */
  private final long[] fields = new long[Native.SIZING_FIELDS];

  public Sizing() {}

  /** By default blocked or classic, by the rate and the size. */
  public Sizing kind(Kind kind) {
    fields[0] = kind.code();
    return this;
  }

  /** Fixes the hash count, k. */
  public Sizing hashes(int hashes) {
    requirePositive("hashes", hashes);
    fields[1] = hashes;
    return this;
  }

  /** The generations of a window, 4 by default, or of a timed filter, 2 by default. */
  public Sizing generations(int generations) {
    requirePositive("generations", generations);
    fields[2] = generations;
    return this;
  }

  /** The number of keys, or a window's length in puts. No keys count as one. */
  public Sizing keys(long keys) {
    fields[3] = Math.max(1, Native.count("keys", keys));
    return this;
  }

  /** The false-positive rate. */
  public Sizing rate(double rate) {
    if (rate == 0) {
      throw BloomwireException.of(BloomwireException.Code.INVALID_RATE);
    }
    fields[4] = Double.doubleToRawLongBits(rate);
    return this;
  }

  /** The size, as the most bytes of payload. */
  public Sizing bytes(long bytes) {
    requirePositive("bytes", bytes);
    fields[5] = bytes;
    return this;
  }

  /** The size, as bits for each key. */
  public Sizing bitsPerKey(double bits) {
    requirePositive("bitsPerKey", bits);
    fields[6] = Double.doubleToRawLongBits(bits);
    return this;
  }

  /** The most different keys that an elastic filter takes, 2^32 by default. */
  public Sizing maxKeys(long keys) {
    requirePositive("maxKeys", keys);
    fields[7] = keys;
    return this;
  }

  /** Whether keys must be removable. An elastic filter then counts the copies of each key. */
  public Sizing removable(boolean removable) {
    fields[8] = removable ? 1 : 0;
    return this;
  }

  public Geometry plan() {
    return plan(false);
  }

  /** A classic filter whose bare payload may have any number of bytes, from 1. */
  public Geometry planBare() {
    return plan(true);
  }

  private Geometry plan(boolean bare) {
    long[] geometry = new long[Native.GEOMETRY_FIELDS];
    Native.check(Native.solve(fields, bare, geometry));
    return geometry(geometry);
  }

  static Geometry geometry(long[] fields) {
    Kind kind = Kind.values()[(int) fields[0] - 1];
    return new Geometry(kind, fields[1], (int) fields[2], (int) fields[3], fields[4], Double.longBitsToDouble(fields[5]));
  }

  static long[] fields(Geometry geometry) {
    long rate = Double.doubleToRawLongBits(geometry.rate());
    return new long[] {
      geometry.kind().code(), geometry.cells(), geometry.hashes(), geometry.generations(), geometry.capacity(), rate
    };
  }

  private static void requirePositive(String name, double value) {
    if (!(value > 0)) {
      throw new IllegalArgumentException(name + " must be above 0");
    }
  }
}
