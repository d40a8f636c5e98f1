package bloomwire;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;

/** From Java's values to the bytes that every language hashes. */
final class Keys {
  private static final int LAYOUT_U64 = 1;
  private static final int LAYOUT_OFFSETS64 = 4;

  private Keys() {}

  static byte[] of(long key) {
    return ByteBuffer.allocate(8).order(ByteOrder.LITTLE_ENDIAN).putLong(key).array();
  }

  static byte[] of(CharSequence key, KeyType type) {
    if (type != KeyType.TEXT) {
      String keys = type == KeyType.INT ? "integers" : "bytes";
      throw new IllegalArgumentException("this filter's keys are " + keys + ", so a string would not match");
    }
    // The encoder would write "?" for a lone surrogate, and so make different strings one.
    String text = key.toString();
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i)) && Character.isBmpCodePoint(text.codePointAt(i++))) {
        throw new IllegalArgumentException("the text has a lone surrogate, which UTF-8 cannot hold");
      }
    }
    return text.getBytes(StandardCharsets.UTF_8);
  }

  static MemorySegment copy(Arena arena, byte[] bytes) {
    return arena.allocateFrom(JAVA_BYTE, bytes);
  }

  /** A {@code bloomwire_keys} over a copy of the keys. */
  static MemorySegment batch(Arena arena, long[] keys) {
    return batch(arena, LAYOUT_U64, keys.length, arena.allocateFrom(JAVA_LONG, keys), MemorySegment.NULL);
  }

  static MemorySegment batch(Arena arena, byte[][] given) {
    byte[][] keys = given.clone(); // another thread may be changing the caller's
    long[] offsets = new long[keys.length + 1];
    for (int i = 0; i < keys.length; i++) {
      offsets[i + 1] = offsets[i] + keys[i].length;
    }
    MemorySegment data = arena.allocate(offsets[keys.length]);
    for (int i = 0; i < keys.length; i++) {
      MemorySegment.copy(keys[i], 0, data, JAVA_BYTE, offsets[i], keys[i].length);
    }
    return batch(arena, LAYOUT_OFFSETS64, keys.length, data, arena.allocateFrom(JAVA_LONG, offsets));
  }

  private static MemorySegment batch(Arena arena, int layout, long count, MemorySegment data, MemorySegment offsets) {
    MemorySegment struct = arena.allocate(40, 8);
    struct.set(JAVA_INT, 0, layout);
    struct.set(JAVA_LONG, 8, count);
    struct.set(ADDRESS, 16, data);
    struct.set(JAVA_LONG, 24, data.byteSize());
    struct.set(ADDRESS, 32, offsets);
    return struct;
  }

  static int count(MemorySegment batch) {
    return (int) batch.get(JAVA_LONG, 8);
  }
}
