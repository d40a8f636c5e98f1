package bloomwire;

/**
 * A classic or blocked filter that threads put into and query side by side, where a {@link Filter}
 * makes puts take turns. If threads put one new key at once, at least one is told that it was new.
 */
public final class Concurrent extends AtomicCalls implements AutoCloseable {
  private Concurrent(Geometry geometry, Hasher hasher, byte[] secret) {
    super(Handle.open(true, made -> Native.create(made, Sizing.fields(geometry), hasher.fields(), Keys.secret(secret), true)));
  }

  /** An empty filter for this many keys at this false-positive rate, with the default kind and hasher. */
  public static Concurrent create(long keys, double rate) {
    return create(new Sizing().keys(keys).rate(rate).plan(), Hasher.DEFAULT);
  }

  public static Concurrent create(Geometry geometry, Hasher hasher) {
    return create(geometry, hasher, null);
  }

  public static Concurrent create(Geometry geometry, Hasher hasher, byte[] secret) {
    return new Concurrent(geometry, hasher, secret);
  }
}
