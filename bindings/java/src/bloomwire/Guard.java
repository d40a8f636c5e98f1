package bloomwire;

import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;

/**
 * Puts a filter before a slow lookup, and counts what that saved. Put each key into the filter before
 * the store. Threads may share a guard. A lookup that threw is in no count.
 */
public final class Guard {
  /** Finds a key's value in the store. */
  public interface Lookup<K, T, E extends Exception> {
    Optional<T> find(K key) throws E;
  }

  private final KeyCalls filter;
  private final LongAdder skipped = new LongAdder();
  private final LongAdder found = new LongAdder();
  private final LongAdder falsePositives = new LongAdder();

  public Guard(Filter filter) {
    this.filter = Objects.requireNonNull(filter, "filter");
  }

  public Guard(Concurrent filter) {
    this.filter = Objects.requireNonNull(filter, "filter");
  }

  public Guard(Shared filter) {
    this.filter = Objects.requireNonNull(filter, "filter");
  }

  /** What the lookup finds. It is not called if the filter rules the key out. */
  public <K, T, E extends Exception> Optional<T> get(K key, Lookup<? super K, T, E> lookup) throws E {
    boolean maybe = Keys.isInteger(key)
        ? filter.mightContain(((Number) key).longValue())
        : key instanceof Tuple ? filter.mightContain((Tuple) key) : filter.mightContain(Keys.ofObject(key, filter.hasher()));
    if (!maybe) {
      skipped.increment();
      return Optional.empty();
    }
    Optional<T> value = lookup.find(key);
    (value.isPresent() ? found : falsePositives).increment();
    return value;
  }

  /** The lookups that the filter saved. */
  public long skipped() {
    return skipped.sum();
  }

  /** The lookups that found their key. */
  public long found() {
    return found.sum();
  }

  /** The lookups that found nothing after a "maybe". */
  public long falsePositives() {
    return falsePositives.sum();
  }
}
