package bloomwire;

/** What {@link Concurrent} and {@link Shared} add to the calls on keys. */
abstract class AtomicCalls extends KeyCalls {
  AtomicCalls(Handle handle) {
    super(handle);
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
