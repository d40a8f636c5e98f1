package bloomwire;

/**
 * The functions of native/jni.c. None throws: a negative result is a status, for {@link #check}. A
 * handle is an address, or 0 once closed. Structs travel as arrays, with a double as its bits.
 */
final class Native {
  // What to do with a key or a batch. `javac -h` gives these to C.
  static final int CONTAINS = 0;
  static final int INSERT = 1;
  static final int INSERT_REPORTING = 2;
  static final int REMOVE = 3;
  static final int COUNT = 4;
  static final int CONTAINS_PREFIX = 5;
  static final int SET_METADATA = 6;
  static final int EXCLUDE = 7;
  static final int READ_BARE = 8;
  static final int UNION_BARE = 9;

  // Where a filter comes from.
  static final int FROM_BYTES = 0;
  static final int LOAD = 1;
  static final int MAP = 2;
  static final int MAP_UNVERIFIED = 3;

  // The places in what `describe` gives.
  static final int FILE_LEN = 0;
  static final int PAYLOAD_LEN = 1;
  static final int METADATA_LEN = 2;
  static final int LAYERS = 3;
  static final int HAS_SECRET = 4;
  static final int BARE_LEN = 5;

  static final int HEADER_BYTES = 64;
  static final int SIZING_FIELDS = 9;
  static final int GEOMETRY_FIELDS = 6;
  static final int HASHER_FIELDS = 8;

  static {
    Library.load();
  }

  private Native() {}

  /** Throws for an error, and otherwise gives the answer. */
  static long check(long status) {
    if (status < 0) {
      throw BloomwireException.of((int) status);
    }
    return status;
  }

  static double check(double number) {
    check((long) number);
    return number;
  }

  static long count(String name, long value) {
    if (value < 0) {
      throw new IllegalArgumentException(name + " must not be negative, but is " + value);
    }
    return value;
  }

  static native String version();

  static native String statusText(int status);

  static native String systemErrorText(int cause);

  static native boolean supports(int kind, int ability);

  static native int solve(long[] sizing, boolean bare, long[] geometry);

  static native long bytes(long[] geometry);

  static native long bytesAt(long[] geometry, long keys);

  static native double rateAt(long[] geometry, long keys);

  /** A handle that is not open yet, or 0 if memory has run out. */
  static native long allocate();

  static native void release(long handle);

  static native int create(long handle, long[] geometry, long[] hasher, byte[] secret, boolean shared);

  /** The source is a file or a path. Here, and wherever else there is a path, a positive result is the system's error. */
  static native int open(long handle, int how, byte[] source, byte[] secret);

  /** The geometry is null for a file that must exist. */
  static native int openShared(long handle, byte[] path, long[] geometry, long[] hasher, byte[] secret);

  static native int checkpoint(long handle);

  /** The length of the file that starts so. */
  static native long fileLen(byte[] header);

  /** Checks the signature too, unless the key is null. */
  static native int serial(byte[] file, byte[] publicKey, long[] serial);

  static native int save(long handle, byte[] path);

  /** A concurrent source gives a snapshot. */
  static native int copy(long handle, long source, boolean asClassic);

  static native int createBuilder(long handle, double rate, long[] hasher, byte[] secret);

  static native int createAmending(long handle, long old);

  static native int amendment(long handle, long[] fields);

  static native int setThreads(long builder, int threads);

  static native int spillTo(long builder, byte[] folder, long bytes);

  static native int build(long handle, long builder);

  static native int isExact(long handle);

  /** Giving the length spares C one call back into the JVM. */
  static native long withBytes(long handle, int operation, byte[] key, int length);

  /** For a key of up to 32 bytes, which C can then read without a call back into the JVM. */
  static native long withWords(long handle, int operation, int length, long first, long second, long third, long fourth);

  static native long withInteger(long handle, int operation, long key);

  static native long withDigest(long handle, int operation, long digest);

  /** The key is {@code integer} if {@code key} is null. With {@code joins}, it is one more part of {@code digest}. */
  static native int digest(long handle, byte[] key, long integer, boolean joins, long[] digest);

  /** The handle's {@code bloomwire_hasher}. */
  static native byte[] hashing(long handle);

  static native int compareHashing(byte[] first, byte[] second);

  static native int withLongs(long handle, int operation, long[] keys, boolean areDigests, boolean[] answers);

  /** The offsets are places in what the pieces make when joined. */
  static native int withPieces(long handle, int operation, byte[][] pieces, long[] offsets, boolean[] answers);

  static native int turn(long handle);

  static native int startClock(long handle, long duration, long now);

  static native int startWallClock(long handle, long millis);

  static native int setClockUnit(long handle, int unit);

  static native int advance(long handle, long now);

  static native int clock(long handle, long[] clock);

  /** The key is {@code integer} if {@code key} is null. */
  static native int containsAt(long handle, byte[] key, long integer, long now);

  static native int clear(long handle);

  static native int combine(long handle, long other, boolean union);

  static native int fold(long handle, double rate);

  static native int foldTo(long handle, long bytes);

  static native double estimatedKeys(long handle);

  static native double estimatedRate(long handle);

  static native double estimatedOverlap(long handle, long other, boolean union);

  static native int isOverfull(long handle);

  static native int parameters(long handle, long[] geometry, long[] hasher);

  static native long describe(long handle, int fact);

  /** Fills {@code out} with the file, a payload or the metadata: the part whose length is {@code fact}. */
  static native int read(long handle, int fact, byte[] out);
}
