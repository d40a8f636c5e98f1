package bloomwire;

import java.util.Objects;

/** The jar's {@code Geometry} from Java 16 on, so that record patterns can take it apart. */
public record Geometry(Kind kind, long cells, int hashes, int generations, long capacity, double rate) {
  public Geometry {
    Objects.requireNonNull(kind, "kind");
  }

  public long bytes() {
    return Native.check(Native.bytes(Sizing.fields(this)));
  }

  public long bytesAt(long keys) {
    return Native.check(Native.bytesAt(Sizing.fields(this), Native.count("keys", keys)));
  }

  public double rateAt(long keys) {
    return Native.check(Native.rateAt(Sizing.fields(this), Native.count("keys", keys)));
  }
}
