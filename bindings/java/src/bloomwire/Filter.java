package bloomwire;

import java.io.IOException;
import java.io.InputStream;
import java.io.NotSerializableException;
import java.io.OutputStream;
import java.io.Serializable;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;

/**
 * A Bloom filter of any kind, outside the Java heap. Threads may share one.
 *
 * <p>An integer, a UUID or an address is the same key as its text. A secret is 16 random
 * bytes, or null for none. The library's refusals are {@link BloomwireException}s, and use after
 * {@link #close} is an {@link IllegalStateException}.
 */
@SuppressWarnings("serial") // a SerialForm is written in its place
public final class Filter extends KeyCalls implements AutoCloseable, Serializable {
  /** A filter's file, which is what Java's serialization holds. */
  private static final class SerialForm implements Serializable {
    private static final long serialVersionUID = 1;
    private final byte[] file;

    SerialForm(byte[] file) {
      this.file = file;
    }

    private Object readResolve() {
      return fromBytes(file);
    }
  }

  /** A timed filter's clock at one moment. */
  // Nested, so that a file which imports bloomwire.* and java.time.* can still say `Clock`.
  public static final class Clock {
    private final long duration;
    private final long now;
    private final ClockUnit unit;

    private Clock(long duration, long now, ClockUnit unit) {
      this.duration = duration;
      this.now = now;
      this.unit = unit;
    }

    /** How long a key is remembered, at the least, after its last put. */
    public long duration() {
      return duration;
    }

    /** The latest time that the filter has advanced to. */
    public long now() {
      return now;
    }

    public ClockUnit unit() {
      return unit;
    }
  }

  private Filter(Handle handle) {
    super(handle);
  }

  static <E extends Exception> Filter open(Handle.Call<E> opener) throws E {
    return new Filter(Handle.open(false, opener));
  }

  static Filter copyOf(Handle source, boolean asClassic) {
    return open(made -> source.read(filter -> Native.copy(made, filter, asClassic)));
  }

  /** The library's version, such as "1.2.3". */
  public static String version() {
    return Native.version();
  }

  /** An empty filter for this many keys at this false-positive rate, with the default kind and hasher. */
  public static Filter create(long keys, double rate) {
    return create(new Sizing().keys(keys).rate(rate).plan());
  }

  /** An empty filter at this false-positive rate that needs no size: it grows as keys arrive. */
  public static Filter elastic(double rate) {
    return create(new Sizing().rate(rate).plan());
  }

  public static Filter create(Geometry geometry) {
    return create(geometry, Hasher.DEFAULT);
  }

  public static Filter create(Geometry geometry, Hasher hasher) {
    return create(geometry, hasher, null);
  }

  /** An empty filter with a secret, which is never saved. Only SipHash takes one. */
  public static Filter create(Geometry geometry, Hasher hasher, byte[] secret) {
    return open(made -> Native.create(made, Sizing.fields(geometry), hasher.fields(), Keys.secret(secret), false));
  }

  public static Filter fromBytes(byte[] file) {
    return fromBytes(file, null);
  }

  /** Checks a file and copies it. */
  public static Filter fromBytes(byte[] file, byte[] secret) {
    Objects.requireNonNull(file, "file");
    return open(made -> Native.open(made, Native.FROM_BYTES, file, Keys.secret(secret)));
  }

  public static Filter readFrom(InputStream stream) throws IOException {
    return readFrom(stream, null);
  }

  /** Reads one filter of up to 2 GiB, and no byte past its end. */
  public static Filter readFrom(InputStream stream, byte[] secret) throws IOException {
    return fromBytes(fileIn(stream), secret);
  }

  static byte[] fileIn(InputStream stream) throws IOException {
    byte[] header = stream.readNBytes(Native.HEADER_BYTES);
    byte[] rest = stream.readNBytes(arrayLength(Native.check(Native.fileLen(header))) - header.length);
    return ByteBuffer.allocate(header.length + rest.length).put(header).put(rest).array();
  }

  public static Filter load(Path path) throws IOException {
    return load(path, null);
  }

  /** Reads a file into memory and checks it. */
  public static Filter load(Path path, byte[] secret) throws IOException {
    return open(Native.LOAD, path, secret);
  }

  public static Filter map(Path path) throws IOException {
    return map(path, null);
  }

  /** Maps a file read-only and checks it. Until closed, it may be replaced by a rename but not written to. */
  public static Filter map(Path path, byte[] secret) throws IOException {
    return open(Native.MAP, path, secret);
  }

  /** Maps without reading the bits, skipping the payload's CRC: damage there can make a stored key test absent. */
  public static Filter mapUnverified(Path path, byte[] secret) throws IOException {
    return open(Native.MAP_UNVERIFIED, path, secret);
  }

  private static Filter open(int how, Path path, byte[] secret) throws IOException {
    return open(made -> Paths.check(path, Native.open(made, how, Paths.spell(path), Keys.secret(secret))));
  }

  /** Whether some key may start with this. Only a filter that keeps a prefix no longer can say no. */
  public boolean mightContainPrefix(byte[] prefix) {
    return handle.run(Native.CONTAINS_PREFIX, prefix) != 0;
  }

  public boolean mightContainPrefix(CharSequence prefix) {
    return mightContainPrefix(Keys.of(prefix, hasher()));
  }

  /**
   * Undoes one put in a counting, cuckoo or removable elastic filter, and tells whether it did. Remove
   * only keys that were put: removing a false positive can make other keys test absent.
   */
  public boolean remove(byte[] key) {
    return handle.run(Native.REMOVE, key) != 0;
  }

  public boolean remove(long key) {
    return handle.run(Native.REMOVE, key) != 0;
  }

  public boolean remove(CharSequence key) {
    return remove(Keys.of(key, hasher()));
  }

  public boolean remove(UUID key) {
    return remove(Keys.of(key, hasher()));
  }

  public boolean remove(InetAddress key) {
    return remove(Keys.of(key, hasher()));
  }

  public boolean remove(Tuple key) {
    return removeDigest(digest(key));
  }

  public boolean removeDigest(Digest digest) {
    return run(Native.REMOVE, digest) != 0;
  }

  /** An upper bound on a key's puts less its removals; 2^32 - 1 once a counting filter's counters stick. */
  public long count(byte[] key) {
    return handle.run(Native.COUNT, key);
  }

  public long count(long key) {
    return handle.run(Native.COUNT, key);
  }

  public long count(CharSequence key) {
    return count(Keys.of(key, hasher()));
  }

  public long count(UUID key) {
    return count(Keys.of(key, hasher()));
  }

  public long count(InetAddress key) {
    return count(Keys.of(key, hasher()));
  }

  public long count(Tuple key) {
    return countDigest(digest(key));
  }

  public long countDigest(Digest digest) {
    return run(Native.COUNT, digest);
  }

  /** Makes a window forget its oldest generation now. */
  public void turn() {
    handle.change(Native::turn);
  }

  /** Sets, once, how long a timed filter remembers a key. It then reads the wall clock itself. */
  public void startWallClock(Duration duration) {
    long millis = Native.count("duration", duration.plusNanos(999_999).toMillis());
    handle.change(filter -> Native.startWallClock(filter, millis));
  }

  /** States, once, that the times given to {@link #startClock} were the wall clock's, in this unit. */
  public void setClockUnit(ClockUnit unit) {
    handle.change(filter -> Native.setClockUnit(filter, unit.ordinal()));
  }

  /** Like {@link #startWallClock} in a unit of your own. Only {@link #advance} moves this clock. */
  public void startClock(long duration, long now) {
    handle.change(filter -> Native.startClock(filter, Native.count("duration", duration), Native.count("now", now)));
  }

  /**
   * Tells a timed filter the time, so that it forgets old keys. Puts count as made at the latest time
   * given. False if this one is no later, which changes nothing.
   */
  public boolean advance(long now) {
    return handle.change(filter -> Native.advance(filter, Native.count("now", now))) != 0;
  }

  /** What {@code mightContain} would say after {@link #advance}, with no change to the filter. */
  public boolean mightContainAt(byte[] key, long now) {
    Objects.requireNonNull(key, "key");
    return handle.ask(filter -> Native.containsAt(filter, key, 0, Native.count("now", now))) != 0;
  }

  public boolean mightContainAt(long key, long now) {
    return handle.ask(filter -> Native.containsAt(filter, null, key, Native.count("now", now))) != 0;
  }

  public boolean mightContainAt(CharSequence key, long now) {
    return mightContainAt(Keys.of(key, hasher()), now);
  }

  public boolean mightContainAt(UUID key, long now) {
    return mightContainAt(Keys.of(key, hasher()), now);
  }

  public boolean mightContainAt(InetAddress key, long now) {
    return mightContainAt(Keys.of(key, hasher()), now);
  }

  /** A timed filter's clock, once it has been started. */
  public Clock clock() {
    long[] fields = new long[3];
    handle.ask(filter -> Native.clock(filter, fields));
    return new Clock(fields[0], fields[1], ClockUnit.values()[(int) fields[2]]);
  }

  /** Forgets every key. */
  public void clear() {
    handle.change(Native::clear);
  }

  /** Adds the keys of another filter. Both must be hashed alike and, unless they are elastic, planned alike. */
  public void union(Filter other) {
    combine(other, true);
  }

  /** Keeps the keys that another filter has too, under the conditions of {@link #union}. */
  public void intersect(Filter other) {
    combine(other, false);
  }

  /** The estimated number of keys in either filter. */
  public double estimatedUnion(Filter other) {
    return overlap(other, true);
  }

  /** The estimated number of keys in both filters. */
  public double estimatedIntersection(Filter other) {
    return overlap(other, false);
  }

  /** Shrinks the filter as far as keeps its estimated rate within this one. */
  public void fold(double rate) {
    handle.change(filter -> Native.fold(filter, rate));
  }

  /** Shrinks it to at most this much payload, whatever that does to its rate. */
  public void foldTo(long bytes) {
    handle.change(filter -> Native.foldTo(filter, Native.count("bytes", bytes)));
  }

  /** A writable copy in memory. */
  public Filter copy() {
    return copyOf(handle, false);
  }

  /** The classic filter that gives this counting filter's answers, in a quarter of the bytes. */
  public Filter toClassic() {
    return copyOf(handle, true);
  }

  /** The number of different keys, estimated from the bits. This reads the whole filter. */
  public double estimatedKeys() {
    return Native.check(handle.<Double, RuntimeException>read(Native::estimatedKeys));
  }

  /** The false-positive rate now, estimated from the bits. This reads the whole filter. */
  public double estimatedRate() {
    return Native.check(handle.<Double, RuntimeException>read(Native::estimatedRate));
  }

  /** Whether the filter clearly holds more keys than it was planned for. */
  public boolean isOverfull() {
    return handle.ask(Native::isOverfull) != 0;
  }

  /** Whether this is a static filter that was built with excluded keys. */
  public boolean isExact() {
    return handle.ask(Native::isExact) != 0;
  }

  /** What a filter from {@link Builder#amending} says of its amendment. */
  public Optional<Amendment> amendment() {
    long[] fields = new long[4];
    return handle.ask(filter -> Native.amendment(filter, fields)) == 0 ? Optional.empty() : Optional.of(new Amendment(fields));
  }

  /** A scalable filter's layers. Other kinds have one. */
  public int layers() {
    return (int) describe(Native.LAYERS);
  }

  /** A copy of the payload, with no header or CRC. */
  public byte[] payload() {
    return bytes(Native.PAYLOAD_LEN);
  }

  /** A classic filter's bare payload: its bits, with no header, checksum or padding. */
  public byte[] bare() {
    return bytes(Native.BARE_LEN);
  }

  /** Replaces the keys with those of a bare payload, from a filter of this geometry and hasher. */
  public void readBare(byte[] bare) {
    handle.run(Native.READ_BARE, bare);
  }

  /** Adds the keys of such a payload. Another length is {@code MISMATCH_SIZE}. */
  public void unionBare(byte[] bare) {
    handle.run(Native.UNION_BARE, bare);
  }

  /** A copy of your own bytes that are saved with the filter. */
  public byte[] metadata() {
    return bytes(Native.METADATA_LEN);
  }

  /** Sets up to 65,535 bytes of your own, such as a list's version. */
  public void setMetadata(byte[] metadata) {
    handle.run(Native.SET_METADATA, metadata);
  }

  /** The length of the filter's file. */
  public long fileLen() {
    return describe(Native.FILE_LEN);
  }

  /** The filter's file. An array ends at 2 GiB; {@link #save} has no limit. */
  public byte[] toBytes() {
    return bytes(Native.FILE_LEN);
  }

  /** Writes the file beside this path and renames it, so that a crash leaves the old file or the new. */
  public void save(Path path) throws IOException {
    byte[] spelled = Paths.spell(path);
    Paths.check(path, handle.read(filter -> Native.save(filter, spelled)));
  }

  /** Writes what {@link #toBytes} gives. */
  public void writeTo(OutputStream stream) throws IOException {
    stream.write(toBytes());
  }

  private Object writeReplace() throws NotSerializableException {
    if (hasSecret()) {
      throw new NotSerializableException("a secret is never stored: serialize toBytes(), and keep the secret apart");
    }
    return new SerialForm(toBytes());
  }

  private static int arrayLength(long length) {
    if (length > Integer.MAX_VALUE - 8) {
      throw new IllegalStateException(length + " bytes do not fit an array: use save and load");
    }
    return (int) length;
  }

  private byte[] bytes(int fact) {
    return handle.read(filter -> {
      byte[] bytes = new byte[arrayLength(Native.check(Native.describe(filter, fact)))];
      Native.check(Native.read(filter, fact, bytes));
      return bytes;
    });
  }

  private void combine(Filter other, boolean union) {
    Native.check(handle.<Integer>with(other.handle, true, (first, second) -> Native.combine(first, second, union)));
  }

  private double overlap(Filter other, boolean union) {
    return Native.check(handle.<Double>with(other.handle, false, (first, second) -> Native.estimatedOverlap(first, second, union)));
  }
}
