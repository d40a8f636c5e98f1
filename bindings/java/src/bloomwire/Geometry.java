package bloomwire;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/**
 * A filter's kind and size. {@link Sizing} plans one.
 *
 * @param cells the bits or counters, m: of one generation, or of the first layer, where there are such
 * @param hashes the cells that a key sets, k
 * @param generations a window's generations, or 0
 * @param capacity the planned keys, n, or 0 if not stated
 * @param rate the planned false-positive rate, p, or 0 if not stated
 */
public record Geometry(Kind kind, long cells, int hashes, int generations, long capacity, double rate) {
  static final long STRUCT_BYTES = 40;

  public Geometry {
    Objects.requireNonNull(kind, "kind");
  }

  /** The payload of an empty filter: the memory that it needs. */
  public long bytes() {
    return bytesAt(0);
  }

  /** The expected payload at this many keys. Only a scalable filter grows. */
  public long bytesAt(long keys) {
    return at("geometry_bytes_at", keys).get(JAVA_LONG, 0);
  }

  /** The expected false-positive rate once this many different keys are in. */
  public double rateAt(long keys) {
    return at("geometry_rate_at", keys).get(JAVA_DOUBLE, 0);
  }

  private MemorySegment at(String name, long keys) {
    try (Arena arena = Arena.ofConfined()) {
      return Abi.output(8, out -> Abi.run(name, write(arena), Abi.count("keys", keys), out));
    }
  }

  /** As a {@code bloomwire_geometry}. */
  MemorySegment write(Arena arena) {
    MemorySegment struct = arena.allocate(STRUCT_BYTES, 8);
    struct.set(JAVA_INT, 0, kind.ordinal() + 1);
    struct.set(JAVA_INT, 4, hashes);
    struct.set(JAVA_INT, 8, generations);
    struct.set(JAVA_LONG, 16, cells);
    struct.set(JAVA_LONG, 24, capacity);
    struct.set(JAVA_DOUBLE, 32, rate);
    return struct;
  }

  static Geometry read(MemorySegment struct) {
    return new Geometry(
        Kind.values()[struct.get(JAVA_INT, 0) - 1],
        struct.get(JAVA_LONG, 16),
        struct.get(JAVA_INT, 4),
        struct.get(JAVA_INT, 8),
        struct.get(JAVA_LONG, 24),
        struct.get(JAVA_DOUBLE, 32));
  }
}
