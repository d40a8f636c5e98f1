package bloomwire;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.StampedLock;

/**
 * Owns a native object, and keeps the C ABI's rule for threads. The locks are not reentrant, and no
 * code of the user's runs under them.
 */
final class Handle {
  private static final Cleaner CLEANER = Cleaner.create();
  private static final AtomicLong MADE = new AtomicLong();
  private static final int STRIPES = Integer.highestOneBit(4 * Runtime.getRuntime().availableProcessors());

  interface Work<T, E extends Exception> {
    T on(long address) throws E;
  }

  interface Call<E extends Exception> {
    long on(long address) throws E;
  }

  interface PairWork<T> {
    T on(long first, long second);
  }

  /** Padded, so that threads on two stripes share no cache line. */
  @SuppressWarnings("serial")
  private static final class Stripe extends StampedLock {
    long a, b, c, d, e, f, g, h, i, j, k, l;
  }

  /** Whether threads may change the object at once. Its locks then only hold off {@link #close}. */
  private final boolean shared;
  private final StampedLock[] stripes;
  /** Held while a change waits. A StampedLock alone would let overlapping queries starve it. */
  private final ReentrantLock gate = new ReentrantLock();
  private final long order = MADE.getAndIncrement();
  private final Cleaner.Cleanable release;
  private long address;

  private Handle(boolean shared) {
    this.shared = shared;
    stripes = new StampedLock[shared ? STRIPES : 1];
    Arrays.setAll(stripes, i -> shared ? new Stripe() : new StampedLock());
    long made = Native.allocate();
    if (made == 0) {
      throw new OutOfMemoryError("no native memory for a filter");
    }
    address = made;
    release = CLEANER.register(this, () -> Native.release(made));
  }

  static <E extends Exception> Handle open(boolean shared, Call<E> opener) throws E {
    Handle handle = new Handle(shared);
    Native.check(handle.<Long, E>holding(true, opener::on));
    return handle;
  }

  synchronized void close() {
    long[] stamps = Arrays.stream(stripes).mapToLong(this::exclude).toArray();
    address = 0;
    release.clean();
    for (int i = 0; i < stripes.length; i++) {
      stripes[i].unlock(stamps[i]);
    }
  }

  private StampedLock stripe() {
    return stripes[shared ? (int) Thread.currentThread().getId() & (STRIPES - 1) : 0];
  }

  private long enter(StampedLock stripe, boolean changes) {
    if (changes && !shared) {
      long stamp = stripe.tryWriteLock();
      return stamp != 0 ? stamp : exclude(stripe);
    }
    if (gate.isLocked()) {
      gate.lock();
      gate.unlock();
    }
    return stripe.readLock();
  }

  private long exclude(StampedLock stripe) {
    gate.lock();
    try {
      return stripe.writeLock();
    } finally {
      gate.unlock();
    }
  }

  private void leave(StampedLock stripe, long stamp) {
    stripe.unlock(stamp);
    Reference.reachabilityFence(this);
  }

  private static boolean changes(int operation) {
    return operation == Native.INSERT
        || operation == Native.INSERT_REPORTING
        || operation == Native.REMOVE
        || operation == Native.EXCLUDE
        || operation == Native.READ_BARE
        || operation == Native.UNION_BARE
        || operation == Native.SET_METADATA;
  }

  <T, E extends Exception> T read(Work<T, E> work) throws E {
    return holding(false, work);
  }

  // These three check the status that the call gives.

  long ask(Call<RuntimeException> call) {
    return Native.check(this.<Long, RuntimeException>read(call::on));
  }

  long change(Call<RuntimeException> call) {
    return Native.check(this.<Long, RuntimeException>holding(true, call::on));
  }

  long run(int operation, Call<RuntimeException> call) {
    return changes(operation) ? change(call) : ask(call);
  }

  private <T, E extends Exception> T holding(boolean changes, Work<T, E> work) throws E {
    StampedLock stripe = stripe();
    long stamp = enter(stripe, changes);
    try {
      return work.on(address);
    } finally {
      leave(stripe, stamp);
    }
  }

  /** Runs work on two handles. The older is locked first, so that two threads cannot deadlock. */
  <T> T with(Handle other, boolean changes, PairWork<T> work) {
    if (other == this) {
      return holding(changes, both -> work.on(both, both));
    }
    return order < other.order
        ? holding(changes, first -> other.read(second -> work.on(first, second)))
        : other.read(second -> holding(changes, first -> work.on(first, second)));
  }

  // The two calls that must be quick make no lambda.

  long run(int operation, long key) {
    StampedLock stripe = stripe();
    long stamp = enter(stripe, changes(operation));
    try {
      return Native.check(Native.withInteger(address, operation, key));
    } finally {
      leave(stripe, stamp);
    }
  }

  long run(int operation, byte[] key) {
    StampedLock stripe = stripe();
    long stamp = enter(stripe, changes(operation));
    try {
      return Native.check(key.length > 32
          ? Native.withBytes(address, operation, key, key.length)
          : Native.withWords(
              address, operation, key.length, Keys.word(key, 0), Keys.word(key, 8), Keys.word(key, 16), Keys.word(key, 24)));
    } finally {
      leave(stripe, stamp);
    }
  }
}
