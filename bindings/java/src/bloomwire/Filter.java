package bloomwire;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.Collection;
import java.util.function.Function;

/**
 * A Bloom filter of any kind, outside the Java heap. Threads may share one.
 *
 * <p>A text key is its UTF-8, and an integer its 8 little-endian bytes. A secret is 16 random
 * bytes, or null for none. The library's refusals are {@link BloomwireException}s, and use after
 * {@link #close} is an {@link IllegalStateException}.
 */
public final class Filter implements AutoCloseable {
  private static final int SECRET_BYTES = 16;

  private final Handle handle;
  private final Hasher hasher;

  private <E extends Exception> Filter(Handle.Opener<E> opener) throws E {
    handle = Handle.open(opener);
    hasher = info().hasher();
  }

  /** The library's version, such as "1.2.3". */
  public static String version() {
    return Abi.text(Abi.call(ADDRESS, "version"));
  }

  /** An empty filter for this many keys at this false-positive rate, with the default kind and hasher. */
  public static Filter create(long keys, double rate) {
    return create(new Sizing().keys(keys).rate(rate).plan());
  }

  public static Filter create(Geometry geometry) {
    return create(geometry, Hasher.DEFAULT);
  }

  public static Filter create(Geometry geometry, Hasher hasher) {
    return create(geometry, hasher, null);
  }

  /** An empty filter with a secret, which is never saved. Only SipHash takes one. */
  public static Filter create(Geometry geometry, Hasher hasher, byte[] secret) {
    return new Filter((filter, arena) ->
        Abi.run("create", filter, geometry.write(arena), hasher.write(arena, secret(arena, secret))));
  }

  public static Filter fromBytes(byte[] file) {
    return fromBytes(file, null);
  }

  /** Checks a file and copies it. */
  public static Filter fromBytes(byte[] file, byte[] secret) {
    return new Filter((filter, arena) ->
        Abi.run("from_bytes", filter, Keys.copy(arena, file), (long) file.length, secret(arena, secret)));
  }

  public static Filter load(Path path) throws IOException {
    return load(path, null);
  }

  /** Reads a file into memory and checks it. */
  public static Filter load(Path path, byte[] secret) throws IOException {
    return open("load", path, secret);
  }

  public static Filter map(Path path) throws IOException {
    return map(path, null);
  }

  /** Maps a file read-only and checks it. Until closed, it may be replaced by a rename but not written to. */
  public static Filter map(Path path, byte[] secret) throws IOException {
    return open("map", path, secret);
  }

  /** Maps in constant time, skipping the payload's CRC: damage there can make a stored key test absent. */
  public static Filter mapUnverified(Path path, byte[] secret) throws IOException {
    return open("map_unverified", path, secret);
  }

  private static Filter open(String name, Path path, byte[] secret) throws IOException {
    Handle.Opener<IOException> opener = (filter, arena) -> FileCalls.run(name, filter, path, secret(arena, secret));
    return new Filter(opener);
  }

  private static MemorySegment secret(Arena arena, byte[] secret) {
    if (secret != null && secret.length != SECRET_BYTES) {
      throw new IllegalArgumentException("a secret must be " + SECRET_BYTES + " bytes, not " + secret.length);
    }
    return secret == null ? MemorySegment.NULL : Keys.copy(arena, secret);
  }

  /** Adds a key, and tells whether it was new: whether it tested absent before. */
  public boolean put(long key) {
    return handle.insert(key);
  }

  public boolean put(byte[] key) {
    return handle.insert(key);
  }

  public boolean put(CharSequence key) {
    return put(encode(key));
  }

  /** False if the key is certainly absent, and true if it may be present. */
  public boolean mightContain(long key) {
    return handle.contains(key);
  }

  public boolean mightContain(byte[] key) {
    return handle.contains(key);
  }

  public boolean mightContain(CharSequence key) {
    return mightContain(encode(key));
  }

  /** Whether some key may start with this. Only a filter that keeps a prefix no longer can say no. */
  public boolean mightContainPrefix(byte[] prefix) {
    return handle.read(filter -> withBytes("contains_prefix", filter, prefix));
  }

  public boolean mightContainPrefix(CharSequence prefix) {
    return mightContainPrefix(encode(prefix));
  }

  /** Adds each key in turn, in one call. If any is not a valid key, none is added. */
  public void putBatch(long[] keys) {
    insertBatch(arena -> Keys.batch(arena, keys));
  }

  public void putBatch(byte[][] keys) {
    insertBatch(arena -> Keys.batch(arena, keys));
  }

  public void putBatch(Collection<? extends CharSequence> keys) {
    putBatch(encode(keys));
  }

  /** Like {@code putBatch}, and tells of each key whether it was new. */
  public boolean[] putBatchReporting(long[] keys) {
    return answers(true, arena -> Keys.batch(arena, keys));
  }

  public boolean[] putBatchReporting(byte[][] keys) {
    return answers(true, arena -> Keys.batch(arena, keys));
  }

  public boolean[] putBatchReporting(Collection<? extends CharSequence> keys) {
    return putBatchReporting(encode(keys));
  }

  /** {@code mightContain} for each key, in one call. */
  public boolean[] mightContainBatch(long[] keys) {
    return answers(false, arena -> Keys.batch(arena, keys));
  }

  public boolean[] mightContainBatch(byte[][] keys) {
    return answers(false, arena -> Keys.batch(arena, keys));
  }

  public boolean[] mightContainBatch(Collection<? extends CharSequence> keys) {
    return mightContainBatch(encode(keys));
  }

  /**
   * Undoes one put in a counting filter, and tells whether it did. Remove only keys that were put:
   * removing a false positive can make other keys test absent.
   */
  public boolean remove(byte[] key) {
    return handle.write(filter -> withBytes("remove", filter, key));
  }

  public boolean remove(long key) {
    return remove(Keys.of(key));
  }

  public boolean remove(CharSequence key) {
    return remove(encode(key));
  }

  /** In a counting filter, an upper bound on a key's puts less its removals; 2^32 - 1 once its counters stick. */
  public long count(byte[] key) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment out = arena.allocate(JAVA_INT);
      handle.read(filter -> Abi.run("count", filter, Keys.copy(arena, key), (long) key.length, out));
      return Integer.toUnsignedLong(out.get(JAVA_INT, 0));
    }
  }

  public long count(long key) {
    return count(Keys.of(key));
  }

  public long count(CharSequence key) {
    return count(encode(key));
  }

  /** Makes a window forget its oldest generation now. */
  public void turn() {
    handle.write(filter -> Abi.run("turn", filter));
  }

  /** Forgets every key. */
  public void clear() {
    handle.write(filter -> Abi.run("clear", filter));
  }

  /** Adds the keys of another filter. Both must be classic, blocked or counting, and planned and hashed alike. */
  public void union(Filter other) {
    combine("union", other);
  }

  /** Keeps the keys that another filter has too, under the conditions of {@link #union}. */
  public void intersect(Filter other) {
    combine("intersect", other);
  }

  /** The estimated number of keys in either filter. */
  public double estimatedUnion(Filter other) {
    return estimate("estimated_union", other);
  }

  /** The estimated number of keys in both filters. */
  public double estimatedIntersection(Filter other) {
    return estimate("estimated_intersection", other);
  }

  /** Shrinks a classic, blocked or counting filter as far as keeps its estimated rate within this one. */
  public void fold(double rate) {
    handle.write(filter -> Abi.run("fold", filter, rate));
  }

  /** Shrinks it to at most this much payload, whatever that does to its rate. */
  public void foldTo(long bytes) {
    handle.write(filter -> Abi.run("fold_to", filter, Abi.count("bytes", bytes)));
  }

  /** A writable copy in memory. */
  public Filter copy() {
    return new Filter((made, _) -> handle.read(filter -> Abi.run("copy", made, filter)));
  }

  /** The classic filter that gives this counting filter's answers, in a quarter of the bytes. */
  public Filter toClassic() {
    return new Filter((made, _) -> handle.read(filter -> Abi.run("to_classic", made, filter, MemorySegment.NULL, 0L)));
  }

  /** The number of different keys, estimated from the bits. This reads the whole filter. */
  public double estimatedKeys() {
    return handle.read(filter -> Abi.outputDouble(out -> Abi.run("estimated_keys", filter, out)));
  }

  /** The false-positive rate now, estimated from the bits. This reads the whole filter. */
  public double estimatedRate() {
    return handle.read(filter -> Abi.outputDouble(out -> Abi.run("estimated_rate", filter, out)));
  }

  /** Whether the filter clearly holds more keys than it was planned for. */
  public boolean isOverfull() {
    return handle.read(filter -> Abi.run("is_overfull", filter));
  }

  public Geometry geometry() {
    return info().geometry();
  }

  public Hasher hasher() {
    return hasher;
  }

  public boolean hasSecret() {
    return info().hasSecret();
  }

  /** A scalable filter's layers. Other kinds have one. */
  public int layers() {
    return info().layers();
  }

  /** A copy of the bare payload, with no header or CRC. */
  public byte[] payload() {
    return handle.read(filter -> Info.of(filter).payload());
  }

  /** A copy of your own bytes that are saved with the filter. */
  public byte[] metadata() {
    return handle.read(filter -> Info.of(filter).metadata());
  }

  /** Sets up to 65,535 bytes of your own, such as a list's version. */
  public void setMetadata(byte[] metadata) {
    handle.write(filter -> withBytes("set_metadata", filter, metadata));
  }

  /** The length of the filter's file. */
  public long fileLen() {
    return handle.read(Filter::fileLen);
  }

  /** The filter's file. An array ends at 2 GiB; {@link #save} has no limit. */
  public byte[] toBytes() {
    return handle.read(filter -> {
      long length = fileLen(filter);
      if (length > Integer.MAX_VALUE - 8) {
        throw new IllegalStateException("a file of " + length + " bytes does not fit an array: use save");
      }
      try (Arena arena = Arena.ofConfined()) {
        MemorySegment file = arena.allocate(length);
        Abi.run("write", filter, file, length);
        return file.toArray(JAVA_BYTE);
      }
    });
  }

  /** Writes the file beside this path and renames it, so that a crash leaves the old file or the new. */
  public void save(Path path) throws IOException {
    handle.read(filter -> {
      FileCalls.run("save", filter, path, null);
      return null;
    });
  }

  /** Releases the memory, once running calls end. The garbage collector would too, but cannot see its size. */
  @Override
  public void close() {
    handle.close();
  }

  private Info info() {
    return handle.read(Info::of);
  }

  private static long fileLen(MemorySegment filter) {
    long length = (long) Abi.call(JAVA_LONG, "file_len", filter);
    Abi.check(length == 0 ? BloomwireException.Code.INVALID_HANDLE.status() : 0);
    return length;
  }

  private byte[] encode(CharSequence key) {
    return Keys.of(key, hasher.keyType());
  }

  private byte[][] encode(Collection<? extends CharSequence> keys) {
    return keys.stream().map(this::encode).toArray(byte[][]::new);
  }

  private static boolean withBytes(String name, MemorySegment filter, byte[] bytes) {
    try (Arena arena = Arena.ofConfined()) {
      return Abi.run(name, filter, Keys.copy(arena, bytes), (long) bytes.length);
    }
  }

  private void insertBatch(Function<Arena, MemorySegment> keys) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment batch = keys.apply(arena);
      handle.write(filter -> Abi.run("insert_batch", filter, batch, MemorySegment.NULL));
    }
  }

  private boolean[] answers(boolean inserting, Function<Arena, MemorySegment> keys) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment batch = keys.apply(arena);
      boolean[] answers = new boolean[Keys.count(batch)];
      MemorySegment results = arena.allocate(answers.length);
      if (inserting) {
        handle.write(filter -> Abi.run("insert_batch", filter, batch, results));
      } else {
        handle.read(filter -> Abi.run("contains_batch", filter, batch, results));
      }
      for (int i = 0; i < answers.length; i++) {
        answers[i] = (results.get(JAVA_BYTE, i) == 0) == inserting;
      }
      return answers;
    }
  }

  private void combine(String name, Filter other) {
    handle.with(other.handle, true, (first, second) -> {
      if (other != this) {
        return Abi.run(name, first, second);
      }
      // C takes two different handles.
      try (Filter twin = new Filter((made, _) -> Abi.run("copy", made, first))) {
        return twin.handle.read(copy -> Abi.run(name, first, copy));
      }
    });
  }

  private double estimate(String name, Filter other) {
    return handle.with(other.handle, false, (first, second) -> Abi.outputDouble(out -> Abi.run(name, first, second, out)));
  }
}
