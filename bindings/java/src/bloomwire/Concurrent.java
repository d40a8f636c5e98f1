package bloomwire;

/**
 * A classic or blocked filter that threads put into and query side by side, where a {@link Filter}
 * makes puts take turns. If threads put one new key at once, at least one is told that it was new.
 */
public final class Concurrent extends KeyCalls implements AutoCloseable {
  private Concurrent(Geometry geometry, Hasher hasher, byte[] secret) {
    super(Handle.open(true, made -> Native.create(made, Sizing.fields(geometry), hasher.fields(), Keys.secret(secret), true)), hasher);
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

  /** Adds the keys of a plain filter, such as one that was saved. Both must be planned and hashed alike. */
  public void union(Filter other) {
    Native.check(handle.<Integer>with(other.handle, true, (first, second) -> Native.combine(first, second, true)));
  }

  /** A plain copy, to save or estimate from, while puts go on. It has every key whose put has returned. */
  public Filter snapshot() {
    return Filter.copyOf(handle, false);
  }
}
