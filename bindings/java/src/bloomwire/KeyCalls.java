package bloomwire;

import java.net.InetAddress;
import java.util.Arrays;
import java.util.Collection;
import java.util.Objects;
import java.util.UUID;

/** What every filter offers. */
abstract class KeyCalls implements AutoCloseable {
  final Handle handle;
  private final Hasher hasher;
  private final byte[] hashing;

  KeyCalls(Handle handle) {
    this.handle = handle;
    hasher = Hasher.of(parameters(handle)[1]);
    hashing = handle.read(Native::hashing);
  }

  public Hasher hasher() {
    return hasher;
  }

  public Geometry geometry() {
    return Sizing.geometry(parameters(handle)[0]);
  }

  public boolean hasSecret() {
    return describe(Native.HAS_SECRET) != 0;
  }

  /** Adds a key, and tells whether it was new: whether it tested absent before. */
  public boolean put(long key) {
    return handle.run(Native.INSERT, key) == 0;
  }

  public boolean put(byte[] key) {
    return handle.run(Native.INSERT, key) == 0;
  }

  public boolean put(CharSequence key) {
    return put(Keys.of(key, hasher()));
  }

  public boolean put(UUID key) {
    return put(Keys.of(key, hasher()));
  }

  public boolean put(InetAddress key) {
    return put(Keys.of(key, hasher()));
  }

  public boolean put(Tuple key) {
    return putDigest(digest(key));
  }

  public boolean putDigest(Digest digest) {
    return run(Native.INSERT, digest) == 0;
  }

  /** False if the key is certainly absent, and true if it may be present. */
  public boolean mightContain(long key) {
    return handle.run(Native.CONTAINS, key) != 0;
  }

  public boolean mightContain(byte[] key) {
    return handle.run(Native.CONTAINS, key) != 0;
  }

  public boolean mightContain(CharSequence key) {
    return mightContain(Keys.of(key, hasher()));
  }

  public boolean mightContain(UUID key) {
    return mightContain(Keys.of(key, hasher()));
  }

  public boolean mightContain(InetAddress key) {
    return mightContain(Keys.of(key, hasher()));
  }

  public boolean mightContain(Tuple key) {
    return mightContainDigest(digest(key));
  }

  public boolean mightContainDigest(Digest digest) {
    return run(Native.CONTAINS, digest) != 0;
  }

  /** Hashes a key once, to use it in many filters. */
  public Digest digest(long key) {
    return digest(null, key);
  }

  public Digest digest(byte[] key) {
    return digest(Objects.requireNonNull(key, "key"), 0);
  }

  public Digest digest(CharSequence key) {
    return digest(Keys.of(key, hasher()));
  }

  public Digest digest(UUID key) {
    return digest(Keys.of(key, hasher()));
  }

  public Digest digest(InetAddress key) {
    return digest(Keys.of(key, hasher()));
  }

  public Digest digest(Tuple key) {
    return new Digest(Keys.digest(handle, hasher, key), hashing);
  }

  /** Adds each key in turn, in one call. If any is not a valid key, none is added. */
  public void putBatch(long[] keys) {
    Keys.run(handle, Native.INSERT, keys, null);
  }

  public void putBatch(byte[][] keys) {
    Keys.run(handle, Native.INSERT, keys, null);
  }

  /** The collection holds integers, or tuples, or else any mix of the other types of key. */
  public void putBatch(Collection<?> keys) {
    answers(Native.INSERT, keys);
  }

  /** Like {@code putBatch}, and tells of each key whether it was new. It is {@code OVERFULL} before the rate doubles. */
  public boolean[] putBatchReporting(long[] keys) {
    return answers(Native.INSERT_REPORTING, keys);
  }

  public boolean[] putBatchReporting(byte[][] keys) {
    return answers(Native.INSERT_REPORTING, keys);
  }

  public boolean[] putBatchReporting(Collection<?> keys) {
    return answers(Native.INSERT_REPORTING, keys);
  }

  /** {@code mightContain} for each key, in one call. */
  public boolean[] mightContainBatch(long[] keys) {
    return answers(Native.CONTAINS, keys);
  }

  public boolean[] mightContainBatch(byte[][] keys) {
    return answers(Native.CONTAINS, keys);
  }

  public boolean[] mightContainBatch(Collection<?> keys) {
    return answers(Native.CONTAINS, keys);
  }

  /** Releases the memory, once running calls end. The garbage collector would too, but cannot see its size. */
  @Override
  public void close() {
    handle.close();
  }

  /** Runs a batch. A plain insert has no answers, and gives null. */
  boolean[] answers(int operation, Collection<?> keys) {
    Keys.Batch batch = Keys.batch(handle, hasher, keys);
    boolean[] answers = operation == Native.INSERT ? null : new boolean[batch.size()];
    batch.run(handle, operation, answers);
    return answers;
  }

  boolean[] answers(int operation, long[] keys) {
    boolean[] answers = operation == Native.INSERT ? null : new boolean[keys.length];
    Keys.run(handle, operation, keys, answers);
    return answers;
  }

  boolean[] answers(int operation, byte[][] keys) {
    boolean[] answers = operation == Native.INSERT ? null : new boolean[keys.length];
    Keys.run(handle, operation, keys, answers);
    return answers;
  }

  long run(int operation, Digest digest) {
    if (!Arrays.equals(hashing, digest.hashing)) {
      Native.check(Native.compareHashing(hashing, digest.hashing));
    }
    return handle.run(operation, address -> Native.withDigest(address, operation, digest.value));
  }

  long describe(int fact) {
    return handle.ask(filter -> Native.describe(filter, fact));
  }

  /** The fields of the geometry, and of the hasher. */
  private static long[][] parameters(Handle handle) {
    long[][] fields = {new long[Native.GEOMETRY_FIELDS], new long[Native.HASHER_FIELDS]};
    handle.ask(filter -> Native.parameters(filter, fields[0], fields[1]));
    return fields;
  }

  private Digest digest(byte[] key, long integer) {
    long[] value = new long[1];
    handle.ask(address -> Native.digest(address, key, integer, false, value));
    return new Digest(value[0], hashing);
  }
}
