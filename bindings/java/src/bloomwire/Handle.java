package bloomwire;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.StampedLock;
import java.util.function.BiFunction;

/**
 * Owns a {@code bloomwire_filter}, and keeps the C ABI's rule for threads. The struct outlives
 * {@link #close}, zeroed, so that a later call gets an error. The lock is not reentrant, and no
 * code of the user's runs under it.
 */
final class Handle {
  private static final long STRUCT_BYTES = 192;
  private static final Cleaner CLEANER = Cleaner.create();
  private static final AtomicLong MADE = new AtomicLong();

  // Single probes read the Java heap in place, and skip the change of thread state.
  private static final MethodHandle CONTAINS = probe("contains", ADDRESS, ADDRESS, JAVA_LONG);
  private static final MethodHandle CONTAINS_U64 = probe("contains_u64", ADDRESS, JAVA_LONG);
  private static final MethodHandle INSERT = probe("insert", ADDRESS, ADDRESS, JAVA_LONG);
  private static final MethodHandle INSERT_U64 = probe("insert_u64", ADDRESS, JAVA_LONG);

  interface Work<T, E extends Exception> {
    T on(MemorySegment filter) throws E;
  }

  interface Opener<E extends Exception> {
    void open(MemorySegment filter, Arena scratch) throws E;
  }

  private final MemorySegment struct = Arena.ofAuto().allocate(STRUCT_BYTES, 8);
  private final StampedLock lock = new StampedLock();
  private final long order = MADE.getAndIncrement();
  private final Cleaner.Cleanable release = CLEANER.register(this, releasing(struct));

  private static MethodHandle probe(String name, MemoryLayout... parameters) {
    return Abi.link(name, FunctionDescriptor.of(JAVA_INT, parameters), Linker.Option.critical(true));
  }

  private static Runnable releasing(MemorySegment struct) {
    return () -> Abi.call(null, "free", struct);
  }

  static <E extends Exception> Handle open(Opener<E> opener) throws E {
    Handle handle = new Handle();
    try (Arena scratch = Arena.ofConfined()) {
      opener.open(handle.struct, scratch);
    }
    return handle;
  }

  void close() {
    write(_ -> {
      release.clean();
      return null;
    });
  }

  <T, E extends Exception> T read(Work<T, E> work) throws E {
    return holding(lock.asReadLock(), work);
  }

  <T, E extends Exception> T write(Work<T, E> work) throws E {
    return holding(lock.asWriteLock(), work);
  }

  private <T, E extends Exception> T holding(Lock held, Work<T, E> work) throws E {
    held.lock();
    try {
      return work.on(struct);
    } finally {
      held.unlock();
      Reference.reachabilityFence(this);
    }
  }

  /** Runs work on two handles. The older is locked first, so that two threads cannot deadlock. */
  <T> T with(Handle other, boolean changes, BiFunction<MemorySegment, MemorySegment, T> work) {
    Lock mine = changes ? lock.asWriteLock() : lock.asReadLock();
    if (other == this) {
      return holding(mine, filter -> work.apply(filter, filter));
    }
    return order < other.order
        ? holding(mine, first -> other.read(second -> work.apply(first, second)))
        : other.read(second -> holding(mine, first -> work.apply(first, second)));
  }

  boolean contains(long key) {
    long stamp = lock.readLock();
    try {
      return Abi.check((int) CONTAINS_U64.invokeExact(struct, key));
    } catch (Throwable thrown) {
      throw Abi.unchecked(thrown);
    } finally {
      unlock(stamp);
    }
  }

  boolean contains(byte[] key) {
    long stamp = lock.readLock();
    try {
      return Abi.check((int) CONTAINS.invokeExact(struct, MemorySegment.ofArray(key), (long) key.length));
    } catch (Throwable thrown) {
      throw Abi.unchecked(thrown);
    } finally {
      unlock(stamp);
    }
  }

  boolean insert(long key) {
    long stamp = lock.writeLock();
    try {
      return !Abi.check((int) INSERT_U64.invokeExact(struct, key));
    } catch (Throwable thrown) {
      throw Abi.unchecked(thrown);
    } finally {
      unlock(stamp);
    }
  }

  boolean insert(byte[] key) {
    long stamp = lock.writeLock();
    try {
      return !Abi.check((int) INSERT.invokeExact(struct, MemorySegment.ofArray(key), (long) key.length));
    } catch (Throwable thrown) {
      throw Abi.unchecked(thrown);
    } finally {
      unlock(stamp);
    }
  }

  private void unlock(long stamp) {
    lock.unlock(stamp);
    Reference.reachabilityFence(this);
  }
}
