package bloomwire;

import java.io.Serializable;
import java.util.List;
import java.util.Objects;

/** A filter's kind and size. {@link Sizing} plans one. */
public final class Geometry implements Serializable {
  private static final long serialVersionUID = 1;

  private final Kind kind;
  private final long cells;
  private final int hashes;
  private final int generations;
  private final long capacity;
  private final double rate;

  public Geometry(Kind kind, long cells, int hashes, int generations, long capacity, double rate) {
    this.kind = Objects.requireNonNull(kind, "kind");
    this.cells = cells;
    this.hashes = hashes;
    this.generations = generations;
    this.capacity = capacity;
    this.rate = rate;
  }

  public Kind kind() {
    return kind;
  }

  /** The bits or counters, m: of one generation, or of the first layer, where there are such. */
  public long cells() {
    return cells;
  }

  /** The cells that a key sets, k. */
  public int hashes() {
    return hashes;
  }

  /** The generations of a window or a timed filter, or 0. */
  public int generations() {
    return generations;
  }

  /** The planned keys, n, or 0 if not stated. For an elastic filter, the most that it takes. */
  public long capacity() {
    return capacity;
  }

  /** The planned false-positive rate, p, or 0 if not stated. */
  public double rate() {
    return rate;
  }

  /** The payload of an empty filter: the memory that it needs. */
  public long bytes() {
    return Native.check(Native.bytes(Sizing.fields(this)));
  }

  /** The expected payload at this many keys. Only elastic and scalable filters grow. */
  public long bytesAt(long keys) {
    return Native.check(Native.bytesAt(Sizing.fields(this), Native.count("keys", keys)));
  }

  /** The expected false-positive rate once this many different keys are in. */
  public double rateAt(long keys) {
    return Native.check(Native.rateAt(Sizing.fields(this), Native.count("keys", keys)));
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Geometry && values().equals(((Geometry) other).values());
  }

  @Override
  public int hashCode() {
    return values().hashCode();
  }

  @Override
  public String toString() {
    return String.format("Geometry[kind=%s, cells=%s, hashes=%s, generations=%s, capacity=%s, rate=%s]", values().toArray());
  }

  private List<Object> values() {
    return List.of(kind, cells, hashes, generations, capacity, rate);
  }
}
